import { dirname, resolve } from 'node:path';
import { SetupError } from '../../runtime/errors.js';
import { asText, isRecord, type JsonRecord } from '../../runtime/json.js';

/** The fields of one cluster, user or context. One of the wrong type is refused by name, and its value is never quoted. */
export class Fields {
  constructor(
    readonly values: JsonRecord,
    /** As in `user "jo" in /home/jo/.kube/config`. */
    readonly owner: string,
    readonly file: string,
    private readonly prefix = '',
  ) {}

  fault(name: string, what: string): SetupError {
    return new SetupError(`${this.prefix}${name} of ${this.owner} ${what}`);
  }

  text(name: string): string | undefined {
    const value = this.values[name] ?? '';
    if (typeof value !== 'string') throw this.fault(name, 'must be text; quote a number or a boolean');
    return asText(value);
  }

  /** Relative to the kubeconfig. */
  path(name: string): string | undefined {
    const path = this.text(name);
    return path && resolve(dirname(this.file), path);
  }

  /** kubectl reads YAML 1.1, which has more words for true and false. */
  flag(name: string): boolean {
    const value = this.values[name] ?? false;
    if (typeof value === 'boolean') return value;
    if (typeof value === 'string' && /^(y|yes|on|n|no|off)$/i.test(value)) return /^(y|on)/i.test(value);
    throw this.fault(name, 'must be true or false, without quotes');
  }

  texts(name: string): string[] {
    const items = this.#list(name).map((item) => item ?? '');
    if (items.every((item) => typeof item === 'string')) return items;
    throw this.fault(name, 'must hold only text; quote a number or a boolean');
  }

  child(name: string): Fields | undefined {
    const value = this.values[name] ?? undefined;
    return value === undefined ? undefined : this.#nested(name, value);
  }

  children(name: string): Fields[] {
    return this.#list(name).map((item, index) => this.#nested(`${name}[${index}]`, item));
  }

  #list(name: string): readonly unknown[] {
    const value = this.values[name] ?? [];
    if (!Array.isArray(value)) throw this.fault(name, 'must be a list');
    return value;
  }

  #nested(name: string, value: unknown): Fields {
    if (!isRecord(value)) throw this.fault(name, 'must be a map');
    return new Fields(value, this.owner, this.file, `${this.prefix}${name}.`);
  }
}
