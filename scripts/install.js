// Runs `npm ci` unless node_modules already matches the lock file, so that each README command works in a fresh clone.
import { execSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

function packagesOf(file) {
  try {
    return JSON.parse(readFileSync(file, 'utf8')).packages;
  } catch {
    return {};
  }
}

const installed = packagesOf('node_modules/.package-lock.json');
const isCurrent = Object.entries(packagesOf('package-lock.json')).every(
  ([path, { version, optional }]) => path === '' || optional || installed[path]?.version === version,
);
if (!isCurrent) execSync('npm ci --include=dev --ignore-scripts --loglevel=error', { stdio: 'inherit' });
