import { textAt } from '../../engine/values/record.js';
import { identityOf } from '../../kube/object.js';
import type { JsonRecord } from '../../runtime/json.js';
import type { Manifest, ManifestFault } from '../../sandbox/manifests.js';
import type * as ops from '../api/operations.generated.js';
import { inNamespace } from '../output/names.js';
import type { MatchFlags } from '../policy-cache/match.js';

export interface CheckFlags extends Omit<MatchFlags, 'subresource'> {
  readonly policy?: string[];
  readonly strict?: boolean;
}

export interface Checked {
  readonly manifest: Manifest;
  readonly check: ops.CliCheckFragment;
}

/** Everything that one run found. */
export interface CheckRun {
  readonly checked: readonly Checked[];
  /** The documents that could not be judged. */
  readonly faults: readonly ManifestFault[];
  readonly isStrict: boolean;
}

export const titleOf = ({ manifest, check }: Checked): string =>
  inNamespace(
    `${manifest.kind.toLowerCase()}/${identityOf(manifest.object).name || textAt(manifest.object, 'metadata', 'generateName')}`,
    check.namespace,
  );

export type Checker = (manifest: JsonRecord) => Promise<ops.CliCheckFragment>;
