import { readdirSync } from 'node:fs';

/** Every page of the manual, by its path from the project's root. */
export const pages = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync('docs', { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
