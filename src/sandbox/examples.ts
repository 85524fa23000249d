import { fileURLToPath } from 'node:url';
import { packageFile } from '../runtime/package-file.js';

const folder = (name: string): string => fileURLToPath(packageFile(`examples/${name}`));

/** Kyverno's types with their real names, versions and scopes, and no schema. */
export const EXAMPLE_CRDS = folder('crds');
export const EXAMPLE_OBJECTS = folder('cluster');
/** Faults for the runbook to find, and the report CRDs that some of them need. */
export const EXAMPLE_INCIDENTS = folder('incidents');
/** The rights that a real Kyverno needs for the examples. */
export const EXAMPLE_KYVERNO_RIGHTS = folder('kyverno');
