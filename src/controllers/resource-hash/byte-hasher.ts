import { isUtf8 } from 'node:buffer';
import { hash as digest } from 'node:crypto';
import type { Identity } from '../../kube/object.js';
import { ByteSorter, DECLINED, LONGEST_INPUT, type MemberReader, OPEN_OBJECT, QUOTE } from './byte-sorter.js';
import { canonicalJson } from './canonical-json.js';

export interface HashedObject extends Identity {
  readonly resourceVersion: string | undefined;
  readonly hash: string;
}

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
const OPEN = Buffer.from('[');
const NEXT = Buffer.from(',');
const CLOSE = Buffer.from(']');
const NULL = Buffer.from('null');

/** Hashing never yields, so one scratch space serves every watcher. */
const sorter = new ByteSorter();

/** Gives what `hashObject` would, straight from an object's bytes. It never reads `status` or `managedFields`. */
export class ByteHasher {
  readonly #typeMembers: readonly Buffer[];
  #texts: (string | undefined)[] = [];
  #labels = DECLINED;
  #annotations = DECLINED;
  #hasKind = false;
  #hasMetadata = false;

  /** The type is given to an object that names no kind. */
  constructor(apiVersion: string, kind: string) {
    this.#typeMembers = [`"apiVersion":${canonicalJson(apiVersion)}`, `"kind":${canonicalJson(kind)}`].map((member) =>
      Buffer.from(member),
    );
  }

  /** Undefined for anything unusual, such as a fraction, spacing or a rare escape: that must be parsed. */
  hash(bytes: Buffer): HashedObject | undefined {
    if (bytes.length > LONGEST_INPUT) return undefined;
    sorter.reset(bytes);
    this.#texts = [];
    this.#labels = this.#annotations = DECLINED;
    this.#hasKind = this.#hasMetadata = false;
    if (sorter.copyObject(0, this.#readTopMember, this.#addType) !== bytes.length) return undefined;

    // The body is hashed last, but it had to be read before the labels were sure to have been found.
    const body = sorter.length;
    sorter.write(OPEN);
    if (!copyStringMap(this.#labels) || !copyStringMap(this.#annotations)) return undefined;
    sorter.output.copyWithin(sorter.length, 0, body);
    sorter.length += body;
    sorter.write(CLOSE);
    const text = sorter.output.subarray(body, sorter.length);
    const [namespace = '', name, uid, resourceVersion] = this.#texts;
    if (!name || !uid || resourceVersion === '' || !isUtf8(text)) return undefined;
    return { namespace, name, uid, resourceVersion, hash: digest('md5', text) };
  }

  readonly #readTopMember: MemberReader = (at, value) => {
    if (sorter.has(at, METADATA)) {
      if (this.#hasMetadata) return DECLINED;
      this.#hasMetadata = true;
      return sorter.eachMember(value, this.#readMetadataMember);
    }
    if (sorter.has(at, STATUS) || sorter.has(at, SCALE)) return sorter.skipValue(value);
    this.#hasKind ||= sorter.has(at, KIND);
    sorter.copyKey(at, value);
    const isSpec = sorter.has(at, SPEC) && sorter.source[value] === OPEN_OBJECT;
    return isSpec ? sorter.copyObject(value, readSpecMember) : sorter.copyValue(value);
  };

  readonly #readMetadataMember: MemberReader = (at, value) => {
    if (sorter.has(at, LABELS)) this.#labels = value;
    else if (sorter.has(at, ANNOTATIONS)) this.#annotations = value;
    const field = TEXT_FIELDS.findIndex((name) => sorter.has(at, name));
    if (field === -1) return sorter.skipValue(value);
    const end = sorter.endOfPlainString(value);
    if (end !== DECLINED) this.#texts[field] = sorter.source.toString('utf8', value + 1, end - 1);
    return end;
  };

  readonly #addType = (): void => {
    if (this.#hasKind) return;
    for (const member of this.#typeMembers) {
      sorter.beginMember();
      sorter.write(member);
    }
  };
}

const readSpecMember: MemberReader = (at, value) => {
  if (sorter.has(at, NODE_NAME)) return sorter.skipValue(value);
  sorter.copyKey(at, value);
  return sorter.copyValue(value);
};

const readStringMember: MemberReader = (at, value) => {
  sorter.copyKey(at, value);
  return sorter.source[value] === QUOTE ? sorter.copyValue(value) : DECLINED;
};

function copyStringMap(at: number): boolean {
  if (at === DECLINED) sorter.write(NULL);
  else if (sorter.copyObject(at, readStringMember) === DECLINED) return false;
  sorter.write(NEXT);
  return true;
}
