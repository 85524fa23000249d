import fc from 'fast-check';

// The same cases on every run, so that a result depends on the code alone. PROPERTY_SEED explores others.
fc.configureGlobal({ seed: Number(process.env.PROPERTY_SEED ?? 1) });
