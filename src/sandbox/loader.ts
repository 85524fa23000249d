import { setTimeout as delay } from 'node:timers/promises';
import { writeJson } from '../formats/json-text.js';
import type { KubeClient } from '../kube/client/client.js';
import { parseJson, readAll } from '../kube/client/http.js';
import { RetryBudget } from '../kube/client/retry-budget.js';
import { Discovery } from '../kube/discovery/discovery.js';
import { ApiError, hasStatus } from '../kube/errors.js';
import { identityOf, resourceVersionOf, SERVER_METADATA } from '../kube/object.js';
import { pathOf, type ResourceType } from '../kube/resource-type.js';
import { childController } from '../runtime/abort.js';
import { systemClock } from '../runtime/clock.js';
import { SetupError } from '../runtime/errors.js';
import { asRecord, asRecords, asText, at, hasFields, type JsonRecord } from '../runtime/json.js';
import type { Manifest } from './manifests.js';

const CRD = 'CustomResourceDefinition';
const SERVE_TIMEOUT_MS = 60_000;
const REPLACE_ATTEMPTS = 20;

/** Puts manifests into a sandbox. It also writes their `status`, and makes the namespaces that they name. */
export class ManifestLoader {
  readonly #discovery: Discovery;
  readonly #namespaces = new Set<string>();
  readonly #signal: AbortSignal;

  constructor(
    private readonly admin: KubeClient,
    private readonly options: { readonly warn?: (line: string) => void; readonly signal?: AbortSignal } = {},
  ) {
    this.#discovery = new Discovery(admin, systemClock, new RetryBudget(systemClock));
    this.#signal = childController(options.signal).signal;
  }

  /** CRDs go first, then Namespaces, then the rest as given. An object that exists is replaced. Gives what was stored. */
  async load(manifests: readonly Manifest[]): Promise<JsonRecord[]> {
    const stored = new Map<Manifest, JsonRecord>();
    const crds = manifests.filter(({ kind }) => kind === CRD);
    for (const crd of crds) stored.set(crd, await this.#apply(crd));
    for (const crd of crds) await this.#untilServed(crd);
    for (const manifest of [...manifests.filter(({ kind }) => kind === 'Namespace'), ...manifests]) {
      if (!stored.has(manifest)) stored.set(manifest, await this.#apply(manifest));
    }
    return manifests.map((manifest) => stored.get(manifest) ?? {});
  }

  async typeOf(apiVersion: string, kind: string): Promise<ResourceType | undefined> {
    if (!this.#discovery.catalog?.findKind(apiVersion, kind)) await this.#discovery.refresh(this.#signal);
    return this.#discovery.catalog?.findKind(apiVersion, kind);
  }

  async #untilServed({ origin, object }: Manifest): Promise<void> {
    const spec = asRecord(object.spec);
    const deadline = Date.now() + SERVE_TIMEOUT_MS;
    // The catalog may still hold an earlier CRD of the same name.
    await this.#discovery.refresh(this.#signal);
    for (const version of asRecords(spec.versions).filter(({ served }) => served === true)) {
      const apiVersion = `${asText(spec.group) ?? ''}/${asText(version.name) ?? ''}`;
      while (!(await this.typeOf(apiVersion, asText(at(spec, 'names', 'kind')) ?? ''))) {
        if (Date.now() > deadline)
          throw new SetupError(`${origin}: the CRD was accepted, but ${apiVersion} is not being served`);
        await delay(50, undefined, { signal: this.#signal });
      }
    }
  }

  async #apply(manifest: Manifest): Promise<JsonRecord> {
    const { origin, apiVersion, kind, object } = manifest;
    const type = await this.typeOf(apiVersion, kind);
    if (!type) throw new SetupError(`${origin}: the sandbox has no kind ${kind} in ${apiVersion}; load its CRD too`);
    const { name, namespace: named } = identityOf(object);
    const namespace = type.namespaced ? named || 'default' : undefined;
    const kept = Object.entries(asRecord(object.metadata)).filter(([field]) => !SERVER_METADATA.includes(field));
    const metadata = { ...Object.fromEntries(kept), namespace };
    try {
      if (namespace) await this.#ensureNamespace(namespace);
      const stored = await this.#send(manifest, 'POST', pathOf(type, { namespace }), { ...object, metadata }).catch(
        (error: unknown) => {
          if (!hasStatus(error, 409)) throw error;
          return this.#replace(manifest, pathOf(type, { namespace, name }), metadata);
        },
      );
      const ownsStatus = type.subresources.includes('status') && kind !== CRD && kind !== 'Namespace';
      if (!ownsStatus || !hasFields(object.status)) return stored;
      const path = pathOf(type, { ...identityOf(stored), subresource: 'status' });
      return await this.#send(manifest, 'PATCH', path, { status: object.status });
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      throw new SetupError(
        `${origin}: ${kind} "${name}" was refused: ${error.detail().replace(/\s+/g, ' ') || error.message}`,
      );
    }
  }

  /** A controller may write to the object between the read and the write. */
  async #replace(manifest: Manifest, path: string, metadata: JsonRecord): Promise<JsonRecord> {
    for (let attempt = 1; ; attempt++) {
      const resourceVersion = resourceVersionOf(await this.admin.get(path));
      const body = { ...manifest.object, metadata: { ...metadata, resourceVersion } };
      try {
        return await this.#send(manifest, 'PUT', path, body);
      } catch (error) {
        if (!hasStatus(error, 409) || attempt === REPLACE_ATTEMPTS) throw error;
      }
    }
  }

  async #send({ origin }: Manifest, method: string, path: string, body: unknown): Promise<JsonRecord> {
    const headers: Record<string, string> =
      method === 'PATCH' ? { 'content-type': 'application/merge-patch+json' } : {};
    const response = await this.admin.send(method, path, writeJson(body), { headers, signal: this.#signal });
    // The API server drops a field that it does not know, and says so only here.
    for (const [, field = ''] of (response.headers.warning ?? '').matchAll(/unknown field \\"(.*?)\\"/g)) {
      this.options.warn?.(`${origin}: the unknown field ${field} was dropped`);
    }
    return asRecord(parseJson(await readAll(response.body, Infinity)));
  }

  async #ensureNamespace(name: string): Promise<void> {
    if (this.#namespaces.has(name)) return;
    await this.admin.create('/api/v1/namespaces', { metadata: { name } }).catch((error: unknown) => {
      if (!hasStatus(error, 409)) throw error;
    });
    this.#namespaces.add(name);
  }
}
