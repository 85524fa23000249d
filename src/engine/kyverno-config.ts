import type { ResourceType } from '../kube/resource-type.js';
import { asRecord, asRecords, asStrings, asText, type JsonRecord } from '../runtime/json.js';
import { type KindSelector, parseKindSelector } from './policy/kind-selector.js';
import type { Requester } from './trigger.js';
import { matchesGlob } from './values/glob.js';

/** Kyverno's four controllers, by their `app.kubernetes.io/component` label. */
export const COMPONENTS = [
  'admission-controller',
  'background-controller',
  'cleanup-controller',
  'reports-controller',
] as const;

export type Component = (typeof COMPONENTS)[number];

export const DEFAULT_UPDATE_REQUEST_THRESHOLD = 1000;
/** The one group that Kyverno's chart excludes. */
const NODES = 'system:nodes';

interface ResourceFilter extends KindSelector {
  readonly namespace: string;
  readonly name: string;
}

interface UserPattern {
  readonly key: keyof typeof USER_KEYS;
  readonly glob: string;
  /** It is written with a leading `!`, and outweighs every exclusion. */
  readonly includes: boolean;
}

/** For each key of the ConfigMap that excludes users: what its patterns are compared with. */
const USER_KEYS = {
  excludeUsernames: ({ userInfo }: Requester): readonly string[] => asStrings([userInfo.username]).filter(Boolean),
  excludeGroups: ({ userInfo }: Requester): readonly string[] => asStrings(userInfo.groups),
  excludeRoles: ({ roles }: Requester): readonly string[] => roles,
  excludeClusterRoles: ({ clusterRoles }: Requester): readonly string[] => clusterRoles,
};

/** `[Event,*,*] [*,kube-system,*]`. A part that is left out matches only an empty one. */
function readFilters(text: string): ResourceFilter[] {
  return [...text.matchAll(/\[([^[\]]*)\]/g)].flatMap(([, filter = '']) => {
    const [kind = '', namespace = '', name = '', ...extra] = filter.split(',');
    const selector = extra.length === 0 && parseKindSelector(kind);
    return selector ? [{ ...selector, namespace, name }] : [];
  });
}

function readUserPatterns(data: JsonRecord): UserPattern[] {
  return (Object.keys(USER_KEYS) as UserPattern['key'][]).flatMap((key) =>
    (asText(data[key]) ?? '').split(',').flatMap((written) => {
      const glob = written.replace(/^\s*!/, '').trim();
      return glob ? [{ key, glob, includes: written.trim().startsWith('!') }] : [];
    }),
  );
}

/** Kyverno logs a value that it cannot parse, and runs without it. */
function readJson(text: unknown): unknown {
  try {
    return JSON.parse(asText(text) ?? '');
  } catch {
    return undefined;
  }
}

/** What the `data` of Kyverno's ConfigMap says. */
export class KyvernoConfig {
  /** Of every webhook that policies set up. Empty selectors select everything. */
  readonly namespaceSelector: JsonRecord;
  readonly objectSelector: JsonRecord;
  /** Of the webhooks of classic policies that have none of their own. */
  readonly matchConditions: readonly JsonRecord[];
  readonly updateRequestThreshold: number;
  /** For an image that names no registry. Empty if such an image is left as it is. */
  readonly defaultRegistry: string;
  readonly #filters: readonly ResourceFilter[];
  readonly #users: readonly UserPattern[];

  constructor(readonly data: JsonRecord = {}) {
    const webhooks = asRecord(readJson(data.webhooks));
    const threshold = asText(data.updateRequestThreshold) ?? '';
    this.namespaceSelector = asRecord(webhooks.namespaceSelector);
    this.objectSelector = asRecord(webhooks.objectSelector);
    this.matchConditions = asRecords(readJson(data.matchConditions));
    this.updateRequestThreshold = /^[-+]?\d+$/.test(threshold) ? Number(threshold) : DEFAULT_UPDATE_REQUEST_THRESHOLD;
    this.defaultRegistry = /^(0|f|false)$/i.test(asText(data.enableDefaultRegistryMutation) ?? '')
      ? ''
      : (asText(data.defaultRegistry) ?? 'docker.io');
    this.#filters = readFilters(asText(data.resourceFilters) ?? '');
    this.#users = readUserPatterns(data);
  }

  /** What Kyverno's chart sets, less the filters for the release's own cluster-scoped objects. */
  static ofChart(namespace: string): KyvernoConfig {
    const namespaces = [namespace, 'kube-system', 'kube-public', 'kube-node-lease'];
    const withSubresources = ['Node', 'APIService', 'ReplicaSet'].flatMap((kind) => [kind, `${kind}/?*`]);
    const reviews = ['TokenReview', 'SubjectAccessReview', 'SelfSubjectAccessReview'];
    const others = ['Event', 'Binding', 'Pod/binding', 'EphemeralReport', 'ClusterEphemeralReport'];
    const outside = { key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['kube-system', namespace] };
    return new KyvernoConfig({
      resourceFilters: [
        ...namespaces.map((name) => `[*/*,${name},*]`),
        ...[...withSubresources, ...reviews, ...others].map((kind) => `[${kind},*,*]`),
      ].join(' '),
      webhooks: JSON.stringify({ namespaceSelector: { matchExpressions: [outside] } }),
      excludeGroups: NODES,
    });
  }

  /** Whether it excludes anyone but kubelets. */
  get excludesUsers(): boolean {
    return this.#users.some(({ key, glob, includes }) => !includes && !(key === 'excludeGroups' && glob === NODES));
  }

  /** Whether `resourceFilters` leave the object out. A Namespace is left out with anything that is in it. */
  isFiltered(type: ResourceType, namespace: string, name: string, subresource = ''): boolean {
    const isNamespace = type.group === '' && type.kind === 'Namespace';
    return this.#filters.some(
      (filter) =>
        matchesGlob(filter.kind, type.kind) &&
        matchesGlob(filter.group, type.group) &&
        matchesGlob(filter.version, type.version) &&
        matchesGlob(filter.subresource, subresource) &&
        ((matchesGlob(filter.namespace, isNamespace ? '' : namespace) && matchesGlob(filter.name, name)) ||
          (isNamespace && matchesGlob(filter.namespace, name))),
    );
  }

  /** The key that excludes this user's requests, if one does. */
  exclusionOf(requester: Requester): string | undefined {
    const fitting = this.#users.filter(({ key, glob }) =>
      USER_KEYS[key](requester).some((text) => matchesGlob(glob, text)),
    );
    return fitting.some(({ includes }) => includes) ? undefined : fitting[0]?.key;
  }
}
