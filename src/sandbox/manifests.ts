import { readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Document, isMap, isNode, isSeq, LineCounter, parseAllDocuments, type Tags } from 'yaml';
import { errorMessage, SetupError } from '../kube/errors.js';
import { asText, at, isRecord, type JsonRecord } from '../kube/json.js';
import { readTextFile } from '../kube/text-file.js';

export interface Manifest {
  /** `file:line`. */
  readonly origin: string;
  readonly apiVersion: string;
  readonly kind: string;
  /** An integer too large for a double is a bigint. */
  readonly object: JsonRecord;
}

export const isCrd = ({ kind }: Manifest): boolean => kind === 'CustomResourceDefinition';

/** kubectl reads YAML 1.1 (`yes`, `0644`), but leaves dates, base-60 numbers and a lone `.` or `e3` as text. */
function kubectlTags(tags: Tags): Tags {
  return tags.flatMap((tag) => {
    if (typeof tag === 'string' || !('test' in tag) || !tag.test) return [tag];
    if (tag.tag.endsWith(':timestamp') || tag.format === 'TIME') return [];
    const isFloat = tag.tag.endsWith(':float') && !tag.test.source.includes('inf');
    return [isFloat ? { ...tag, test: new RegExp(`(?=^[-+]?\\.?\\d)${tag.test.source}`) } : tag];
  });
}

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
  const source = separateJsonValues(text.replace(/^\ufeff/gm, ''));
  const options = {
    lineCounter,
    version: '1.1',
    customTags: kubectlTags,
    intAsBigInt: true,
    prettyErrors: false,
  } as const;
  return Array.from<Document.Parsed>(parseAllDocuments(source, options)).flatMap((document) => {
    const [error] = document.errors;
    if (error) throw new SetupError(`${originAt(error.pos[0])}: ${error.message.split('\n', 1)[0] ?? ''}`);
    const originOf = (node: unknown): string => originAt((isNode(node) ? node.range : document.range)?.[0] ?? 0);
    let content: unknown;
    try {
      content = document.toJS({
        maxAliasCount: 10_000,
        reviver: (_, value) =>
          typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : value,
      });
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
