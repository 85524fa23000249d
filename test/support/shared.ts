import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const SHARED = fileURLToPath(new URL('../../../shared/', import.meta.url));

/** Upstream policies and CRDs, which are read in place and are not part of the repository. */
export const shared = (path) => SHARED + path;
export const hasShared = existsSync(shared('conformance'));

if (!hasShared && process.env.REQUIRE_CONFORMANCE) throw new Error(`${shared('conformance')} is missing`);
