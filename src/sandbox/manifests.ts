import { readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Document, isMap, isNode, isSeq, LineCounter, parseAllDocuments } from 'yaml';
import { KUBERNETES_YAML, repeatedKey } from '../formats/go-yaml.js';
import { indentContinuations } from '../formats/yaml-continuations.js';
import { errorMessage } from '../kube/errors.js';
import { SetupError } from '../runtime/errors.js';
import { asText, at, isRecord, type JsonRecord } from '../runtime/json.js';
import { readTextFile } from '../runtime/text-file.js';

export interface Manifest {
  /** `file:line`. */
  readonly origin: string;
  readonly apiVersion: string;
  readonly kind: string;
  /** An integer too large for a double is a bigint. */
  readonly object: JsonRecord;
}

export const isCrd = ({ kind }: Manifest): boolean => kind === 'CustomResourceDefinition';

/** The files under `path`, in order of name. Within a folder, only YAML and JSON files count. */
function filesUnder(path: string, seen = new Set<string>()): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  if (seen.has(realpathSync(path))) return [];
  seen.add(realpathSync(path));
  return readdirSync(path)
    .filter((name) => !name.startsWith('.'))
    .sort()
    .flatMap((name) => filesUnder(join(path, name), seen))
    .filter((file) => /\.(ya?ml|json)$/i.test(file));
}

/** Reads files and folders of YAML or JSON. The first fault is a `SetupError` that names its file and line. */
export function readManifests(paths: readonly string[]): Manifest[] {
  return paths.flatMap((path) => {
    const manifests = filesUnder(path).flatMap((file) => parseManifests(readTextFile(file, 'manifest'), file));
    if (manifests.length === 0) throw new SetupError(`${path} holds no Kubernetes object in YAML or JSON`);
    return manifests;
  });
}

/** JSON values one after another, as `jq` writes them, become YAML documents on the same lines. */
function separateJsonValues(text: string): string {
  if (!text.trimStart().startsWith('{') || /^---/m.test(text)) return text;
  return text.replace(/(?<=\}[ \t]*\n\s*)^\{/gm, '--- {');
}

export function parseManifests(text: string, file: string): Manifest[] {
  const lineCounter = new LineCounter();
  const originAt = (offset: number): string => `${file}:${lineCounter.linePos(offset).line}`;
  // Joining files that each begin with a byte order mark leaves marks in the middle.
  const source = indentContinuations(separateJsonValues(text.replace(/^\ufeff/gm, '')));
  const options = { ...KUBERNETES_YAML, lineCounter, prettyErrors: false };
  return Array.from<Document.Parsed>(parseAllDocuments(source, options)).flatMap((document) => {
    const [error] = document.errors;
    if (error) throw new SetupError(`${originAt(error.pos[0])}: ${error.message.split('\n', 1)[0] ?? ''}`);
    const originOf = (node: unknown): string => originAt((isNode(node) ? node.range : document.range)?.[0] ?? 0);
    const repeated = repeatedKey(document.contents);
    if (repeated) throw new SetupError(`${originOf(repeated)}: this key is repeated. Is a --- missing above it?`);
    let content: unknown;
    try {
      content = document.toJS({ maxAliasCount: 10_000 });
    } catch (failure) {
      throw new SetupError(`${originOf(document.contents)}: ${errorMessage(failure)}`);
    }
    return content === null ? [] : flatten(content, document.contents, originOf);
  });
}

function flatten(content: unknown, node: unknown, originOf: (node: unknown) => string, list?: JsonRecord): Manifest[] {
  const origin = originOf(node);
  const each = (items: readonly unknown[], sequence: unknown, parent?: JsonRecord): Manifest[] =>
    items.flatMap((item, index) => flatten(item, isSeq(sequence) ? sequence.items[index] : node, originOf, parent));
  if (Array.isArray(content)) return each(content, node);
  if (!isRecord(content)) throw new SetupError(`${origin}: this is not a Kubernetes object`);
  // The items of a typed list, as the API server gives them, say neither.
  const apiVersion = asText(content.apiVersion) ?? (list?.kind === 'List' ? undefined : asText(list?.apiVersion));
  const kind = asText(content.kind) ?? asText(asText(list?.kind)?.replace(/List$/, ''));
  if (!apiVersion || !kind)
    throw new SetupError(`${origin}: the object needs ${apiVersion ? 'a kind' : 'an apiVersion'}`);
  if (kind.endsWith('List') && (Array.isArray(content.items) || content.items === null)) {
    return each((content.items ?? []) as unknown[], isMap(node) ? node.get('items', true) : undefined, content);
  }
  if (!asText(at(content, 'metadata', 'name')) && !asText(at(content, 'metadata', 'generateName'))) {
    throw new SetupError(`${origin}: the ${kind} needs a metadata.name, as text`);
  }
  return [{ origin, apiVersion, kind, object: { ...content, apiVersion, kind } }];
}
