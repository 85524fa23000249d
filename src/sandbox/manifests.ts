import { readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Document, isMap, isNode, isSeq, LineCounter, parseAllDocuments } from 'yaml';
import { KUBERNETES_YAML, repeatedKey } from '../formats/go-yaml.js';
import { indentContinuations } from '../formats/yaml-continuations.js';
import { mistakeAt } from '../formats/yaml-mistakes.js';
import { errorMessage } from '../kube/errors.js';
import { SetupError } from '../runtime/errors.js';
import { asText, at, isRecord, type JsonRecord } from '../runtime/json.js';
import { readTextFile } from '../runtime/text-file.js';

export interface Manifest {
  /** `file:line`. */
  readonly origin: string;
  readonly file: string;
  /** The line of as much of a path, such as `/spec/containers/0/`, as the text has. By default the object's first. */
  readonly lineOf: (path?: string | null) => number;
  readonly apiVersion: string;
  readonly kind: string;
  /** An integer too large for a double is a bigint. */
  readonly object: JsonRecord;
}

export interface ManifestFault {
  readonly file: string;
  /** Undefined if `message` is about the file as a whole, and names it. */
  readonly line?: number;
  readonly message: string;
}

export type OnFault = (fault: ManifestFault) => void;

export const describeFault = ({ file, line, message }: ManifestFault): string =>
  line === undefined ? message : `${file}:${line}: ${message}`;

const stopAtFirst: OnFault = (fault) => {
  throw new SetupError(describeFault(fault));
};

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

/** Reads files and folders of YAML or JSON. By default the first fault is a `SetupError` that names its file and line. */
export function readManifests(paths: readonly string[], onFault = stopAtFirst): Manifest[] {
  return paths.flatMap((path) => {
    let hasFault = false as boolean;
    const report: OnFault = (fault) => {
      hasFault = true;
      onFault(fault);
    };
    const textOfFile = (file: string): string => {
      try {
        return readTextFile(file, 'manifest');
      } catch (error) {
        if (!(error instanceof SetupError)) throw error;
        report({ file, message: error.message });
        return '';
      }
    };
    const manifests = filesUnder(path).flatMap((file) => parseManifests(textOfFile(file), file, report));
    if (manifests.length === 0 && !hasFault)
      onFault({ file: path, message: `${path} holds no Kubernetes object in YAML or JSON` });
    return manifests;
  });
}

/** JSON values one after another, as `jq` writes them, become YAML documents on the same lines. */
function separateJsonValues(text: string): string {
  if (!text.trimStart().startsWith('{') || /^---/m.test(text)) return text;
  return text.replace(/(?<=\}[ \t]*\n\s*)^\{/gm, '--- {');
}

interface Source {
  readonly file: string;
  readonly lineOf: (node: unknown) => number;
  readonly refuse: (node: unknown, message: string) => [];
}

export function parseManifests(text: string, file: string, onFault = stopAtFirst): Manifest[] {
  const lineCounter = new LineCounter();
  // Joining files that each begin with a byte order mark leaves marks in the middle.
  const prepared = indentContinuations(separateJsonValues(text.replace(/^\ufeff/gm, '')));
  const options = { ...KUBERNETES_YAML, lineCounter, prettyErrors: false };
  return Array.from<Document.Parsed>(parseAllDocuments(prepared, options)).flatMap((document) => {
    const lineOf = (node: unknown): number =>
      lineCounter.linePos(typeof node === 'number' ? node : ((isNode(node) ? node.range : document.range)?.[0] ?? 0))
        .line;
    const refuse: Source['refuse'] = (node, message) => {
      onFault({ file, line: lineOf(node), message });
      return [];
    };
    const [error] = document.errors;
    if (error)
      return refuse(error.pos[0], mistakeAt(prepared, lineOf(error.pos[0])) ?? error.message.split('\n', 1)[0] ?? '');
    const repeated = repeatedKey(document.contents);
    if (repeated) return refuse(repeated, 'this key is repeated. Is a --- missing above it?');
    let content: unknown;
    try {
      content = document.toJS({ maxAliasCount: 10_000 });
    } catch (failure) {
      return refuse(document.contents, errorMessage(failure));
    }
    return content === null ? [] : flatten(content, document.contents, { file, lineOf, refuse });
  });
}

/** The key or the item that a path leads to, as far as it can be followed. A key may hold slashes itself. */
function nodeAt(node: unknown, path: string, found = node): unknown {
  const pair = isMap(node) ? node.items.findLast(({ key }) => path.startsWith(`/${String(key)}/`)) : undefined;
  if (pair) return nodeAt(pair.value, path.slice(String(pair.key).length + 1), pair.key);
  const [step = '', index] = /^\/(\d+)(?=\/)/.exec(path) ?? [];
  const item: unknown = isSeq(node) ? node.items[Number(index)] : undefined;
  return item ? nodeAt(item, path.slice(step.length), item) : found;
}

function flatten(content: unknown, node: unknown, source: Source, list?: JsonRecord): Manifest[] {
  const { file, lineOf, refuse } = source;
  const each = (items: readonly unknown[], sequence: unknown, parent?: JsonRecord): Manifest[] =>
    items.flatMap((item, index) => flatten(item, isSeq(sequence) ? sequence.items[index] : node, source, parent));
  if (Array.isArray(content)) return each(content, node);
  if (!isRecord(content)) return refuse(node, 'this is not a Kubernetes object');
  // The items of a typed list, as the API server gives them, say neither.
  const apiVersion = asText(content.apiVersion) ?? (list?.kind === 'List' ? undefined : asText(list?.apiVersion));
  const kind = asText(content.kind) ?? asText(asText(list?.kind)?.replace(/List$/, ''));
  if (!apiVersion || !kind) return refuse(node, `the object needs ${apiVersion ? 'a kind' : 'an apiVersion'}`);
  if (kind.endsWith('List') && (Array.isArray(content.items) || content.items === null)) {
    return each((content.items ?? []) as unknown[], isMap(node) ? node.get('items', true) : undefined, content);
  }
  if (!asText(at(content, 'metadata', 'name')) && !asText(at(content, 'metadata', 'generateName')))
    return refuse(node, `the ${kind} needs a metadata.name, as text`);
  const object = { ...content, apiVersion, kind };
  return [
    {
      origin: `${file}:${lineOf(node)}`,
      file,
      lineOf: (path) => lineOf(nodeAt(node, path ?? '')),
      apiVersion,
      kind,
      object,
    },
  ];
}
