import { fileURLToPath } from 'node:url';

export interface CaseResult {
  area: string;
  name: string;
  outcome: 'passed' | 'failed' | 'unsupported';
  detail?: string;
}

export const DEFAULT_CORPUS = fileURLToPath(new URL('../../shared/conformance', import.meta.url));
