/** A file that ships with kygraph. This module is two folders deep, in `src/` and in the bundle alike. */
export const packageFile = (path: string): URL => new URL(`../../${path}`, import.meta.url);
