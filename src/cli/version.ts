import { readFileSync } from 'node:fs';
import { packageFile } from '../runtime/package-file.js';

const manifest = JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as {
  version: string;
};

export const VERSION: string = manifest.version;
