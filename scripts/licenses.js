import { readdirSync, readFileSync } from 'node:fs';

/** The notices of the libraries in a bundle, which travel with it. */
export function licensesOf({ inputs }) {
  const folders = Object.keys(inputs).flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  return [...new Set(folders)]
    .sort()
    .map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
      const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
      return `${name} ${version}\n\n${file ? readFileSync(`${folder}/${file}`, 'utf8') : license}\n`;
    })
    .join('\n');
}
