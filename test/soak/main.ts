// `npm run soak -- [churn | tenant] [--seconds N] [--seed N]`. Without a name, it runs one after the other.
const named = ['churn', 'tenant'].filter((name) => process.argv.includes(name));
for (const name of named.length > 0 ? named : ['churn', 'tenant']) await import(`./${name}.js`);

export {};
