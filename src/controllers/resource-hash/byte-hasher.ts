import { isUtf8 } from 'node:buffer';
import { hash as digest } from 'node:crypto';
import { canonicalJson } from '../../formats/canonical-json.js';
import type { Identity } from '../../kube/object.js';
import { createMemory, LONGEST_INPUT, OUTPUT, SPARE } from './byte-memory.js';
import {
  CLOSE_ARRAY,
  CLOSE_OBJECT,
  COMMA,
  createScanner,
  DECLINED,
  type MemberReader,
  OPEN_ARRAY,
  OPEN_OBJECT,
  QUOTE,
} from './byte-scanner.js';
import { createSorter, MAX_MEMBERS } from './byte-sorter.js';

export interface HashedObject extends Identity {
  readonly resourceVersion: string | undefined;
  readonly hash: string;
}

type Span = readonly [from: number, to: number];

const key = (name: string): Buffer => Buffer.from(`"${name}":`);
const METADATA = key('metadata');
const STATUS = key('status');
const SCALE = key('scale');
const SPEC = key('spec');
const KIND = key('kind');
const NODE_NAME = key('nodeName');
const LABELS = key('labels');
const ANNOTATIONS = key('annotations');
const TEXT_FIELDS = ['namespace', 'name', 'uid', 'resourceVersion'].map(key);
const NULL = Buffer.from('null');

const space = createMemory();
const scanner = createScanner(space);
const { copy, has, load, memory } = space;
const { eachMember, endOfPlainString, endOfString, skipValue } = scanner;
const { sortMembers, sortValue } = createSorter(space, scanner);
/** Where each member of the object and of its `spec` begins in the output. */
const starts = new Int32Array(MAX_MEMBERS);

/** Gives what `hashObject` would, straight from an object's bytes. It never reads `status` or `managedFields`. */
export class ByteHasher {
  readonly #typeMembers: readonly Buffer[];
  #texts: (string | undefined)[] = [];
  #labels: Span | undefined;
  #annotations: Span | undefined;
  #hasKind = false;
  #hasMetadata = false;
  #end = OUTPUT;
  #open = 0;

  /** The type is given to an object that names no kind. */
  constructor(apiVersion: string, kind: string) {
    this.#typeMembers = [`"apiVersion":${canonicalJson(apiVersion)}`, `"kind":${canonicalJson(kind)}`].map((member) =>
      Buffer.from(member),
    );
  }

  /** Undefined for anything unusual, such as a fraction, spacing or a rare escape: that must be parsed. */
  hash(bytes: Buffer): HashedObject | undefined {
    if (bytes.length > LONGEST_INPUT) return undefined;
    load(bytes);
    this.#texts = [];
    this.#labels = this.#annotations = undefined;
    this.#hasKind = this.#hasMetadata = false;
    this.#end = OUTPUT;
    this.#open = 0;
    if (this.#writeObject(0, this.#readTopMember, this.#addType) !== bytes.length) return undefined;

    // The body is hashed last, but it had to be read before the labels were sure to have been found.
    const bodyEnd = this.#end;
    this.#end = SPARE;
    memory[this.#end++] = OPEN_ARRAY;
    this.#writeMap(this.#labels);
    this.#writeMap(this.#annotations);
    this.#end = copy(this.#end, OUTPUT, bodyEnd);
    memory[this.#end++] = CLOSE_ARRAY;
    const text = new Uint8Array(memory.buffer, memory.byteOffset + SPARE, this.#end - SPARE);
    const [namespace = '', name, uid, resourceVersion] = this.#texts;
    if (!name || !uid || resourceVersion === '' || !isUtf8(text)) return undefined;
    return { namespace, name, uid, resourceVersion, hash: digest('md5', text) };
  }

  readonly #readTopMember: MemberReader = (at, value) => {
    if (has(at, METADATA)) {
      if (this.#hasMetadata) return DECLINED;
      this.#hasMetadata = true;
      return eachMember(value, this.#readMetadataMember);
    }
    if (has(at, STATUS) || has(at, SCALE)) return skipValue(value);
    this.#hasKind ||= has(at, KIND);
    if (!has(at, SPEC) || memory[value] !== OPEN_OBJECT) return this.#writeMember(at, sortValue(value));
    this.#writeMember(at, value);
    return this.#writeObject(value, this.#readSpecMember);
  };

  readonly #readSpecMember: MemberReader = (at, value) =>
    has(at, NODE_NAME) ? skipValue(value) : this.#writeMember(at, sortValue(value));

  readonly #readMetadataMember: MemberReader = (at, value) => {
    const field = TEXT_FIELDS.findIndex((name) => has(at, name));
    if (field !== -1) {
      const end = endOfPlainString(value);
      if (end !== DECLINED) this.#texts[field] = memory.toString('utf8', value + 1, end - 1);
      return end;
    }
    const isLabels = has(at, LABELS);
    if (!isLabels && !has(at, ANNOTATIONS)) return skipValue(value);
    const end = sortStringMap(value);
    if (isLabels) this.#labels = [value, end];
    else this.#annotations = [value, end];
    return end;
  };

  readonly #addType = (): void => {
    if (this.#hasKind) return;
    for (const member of this.#typeMembers) {
      this.#beginMember();
      this.#write(member);
    }
  };

  /** `read` writes the members that are to be kept, and `finish` may add some. */
  #writeObject(at: number, read: MemberReader, finish?: () => void): number {
    const first = this.#open;
    memory[this.#end++] = OPEN_OBJECT;
    const end = eachMember(at, read);
    if (end === DECLINED) return DECLINED;
    finish?.();
    memory[this.#end++] = CLOSE_OBJECT;
    starts[this.#open] = this.#end;
    const count = this.#open - first;
    this.#open = first;
    return sortMembers(starts, first, count) ? end : DECLINED;
  }

  #writeMember(from: number, to: number): number {
    if (to === DECLINED) return DECLINED;
    this.#beginMember();
    this.#end = copy(this.#end, from, to);
    return to;
  }

  #beginMember(): void {
    if (memory[this.#end - 1] !== OPEN_OBJECT) memory[this.#end++] = COMMA;
    starts[this.#open++] = this.#end;
  }

  #writeMap(span: Span | undefined): void {
    if (span) this.#end = copy(this.#end, span[0], span[1]);
    else this.#write(NULL);
    memory[this.#end++] = COMMA;
  }

  #write(text: Uint8Array): void {
    memory.set(text, this.#end);
    this.#end += text.length;
  }
}

const endOfText: MemberReader = (_, value) => (memory[value] === QUOTE ? endOfString(value) : DECLINED);

function sortStringMap(at: number): number {
  return eachMember(at, endOfText) === DECLINED ? DECLINED : sortValue(at);
}
