import { addAbortSignal } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { SetupError } from '../runtime/errors.js';
import { asRecord, asText } from '../runtime/json.js';
import { decodeText, readTextFile } from '../runtime/text-file.js';
import type { Manifest, OnFault } from '../sandbox/manifests.js';

export const nameOfInput = (path: string): string => (path === '-' ? 'stdin' : path);

/** It is read once, however many clusters are asked. */
let stdin: Promise<Buffer> | undefined;

/** The text of a file, or for `-` of standard input. */
export async function readInput(path: string, what: string, signal: AbortSignal): Promise<string> {
  if (path !== '-') return readTextFile(path, what);
  return decodeText(await (stdin ??= buffer(addAbortSignal(signal, process.stdin))), nameOfInput(path));
}

/** Files, folders and `-`. All are read before any is used, so without `onFault` a fault stops the command at its start. */
export async function readManifestInputs(
  paths: readonly string[],
  signal: AbortSignal,
  onFault?: OnFault,
): Promise<Manifest[]> {
  const { parseManifests, readManifests } = await import('../sandbox/manifests.js');
  const inputs: Manifest[][] = [];
  let faults = 0;
  const report: OnFault | undefined =
    onFault &&
    ((fault) => {
      faults++;
      onFault(fault);
    });
  for (const path of new Set(paths)) {
    const manifests =
      path === '-'
        ? parseManifests(await readInput(path, 'manifest', signal), nameOfInput(path), report)
        : readManifests([path], report);
    if (manifests.length + faults === 0) throw new SetupError('stdin holds no Kubernetes object in YAML or JSON');
    inputs.push(manifests);
  }
  return inputs.flat();
}

/** The object as the API takes it. It must agree with `-n`, and is put in `home` if it names no namespace. */
export function manifestVariable({ object }: Manifest, flagged: string | undefined, home?: string): unknown {
  const metadata = asRecord(object.metadata);
  const own = asText(metadata.namespace);
  if (own && flagged && own !== flagged) throw new SetupError(`its namespace is ${own}, and -n says ${flagged}`);
  return home && !own ? { ...object, metadata: { ...metadata, namespace: home } } : object;
}
