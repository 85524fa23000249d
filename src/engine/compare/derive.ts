import { writeJson } from '../../formats/json-text.js';
import { identityOf } from '../../kube/object.js';
import { apiVersionOf, resourceName, type ResourceType } from '../../kube/resource-type.js';
import { groupBy } from '../../runtime/group-by.js';
import { asRecord, asStrings, asText, at, hasFields, isRecord, type JsonRecord } from '../../runtime/json.js';
import { isBuiltIn } from '../convergence/built-in-defaults.js';
import { withDefaults } from '../convergence/manifest-defaults.js';
import { placedManifest } from '../convergence/manifest.js';
import { Schema, schemaOf } from '../convergence/open-api.js';
import { matchRequestOf, type Operation } from '../match/admission.js';
import { UnsupportedError } from '../plan/plan.js';
import { descriptionsOf } from '../policy/classic-rule.js';
import { POD_TEMPLATE_PATHS } from '../policy/pod-template.js';
import { settingsOf } from '../policy/settings.js';
import type { EngineReader } from '../reader.js';
import { policyNameOf } from '../validate/bundle.js';
import { without, withValueAt } from '../values/record.js';
import { instancesOf } from './boundaries.js';
import { smaller } from './edits.js';
import { Explorer } from './explorer.js';
import { Mentions } from './mentions.js';
import { type Pair, reachOf } from './pair.js';
import { minimal, pathOfSteps, type Slot, slotsOf } from './slots.js';
import { type Difference, type Evidence, steady, Trials } from './trial.js';

export interface Derived extends Evidence {
  /** The fields that were varied, for the first type. */
  readonly fields: readonly string[];
  readonly gaps: readonly string[];
}

/** How many requests are tried: creations of a type, of a Pod's controller, and updates that change something. */
const TRIES = { creations: 3000, controllers: 120, updates: 800 };

const TEXTS = { type: 'array', items: { type: 'string' } };
const TEXT_MAP = { type: 'object', additionalProperties: { type: 'string' } };
const record = (properties: JsonRecord): JsonRecord => ({ type: 'object', properties });

/** A request: the object, and what else a rule can ask about. */
const requestSchema = (object: Schema): Schema =>
  object.within(['object', 'oldObject'], {
    namespaceObject: record({ metadata: record({ labels: TEXT_MAP, annotations: TEXT_MAP }) }),
    user: record({ username: { type: 'string' }, groups: TEXTS, roles: TEXTS, clusterRoles: TEXTS }),
  });

const isKept = (path: string): boolean =>
  /^\/object$|^\/(object|oldObject)\/(apiVersion|kind|metadata(\/name(space)?)?)$/.test(path);

function templatePathOf(type: ResourceType, schema: Schema): readonly string[] | undefined {
  const holdsPod = (path: readonly string[]): boolean =>
    [...path, 'spec'].reduce((inner, key) => inner.field(key), schema).fieldNames.includes('containers');
  return isBuiltIn(type) ? Object.values(POD_TEMPLATE_PATHS).find(holdsPod) : undefined;
}

/** The same request for a controller of that Pod. */
function forController({ object: pod, ...rest }: JsonRecord, blank: JsonRecord, path: readonly string[]): JsonRecord {
  const { labels, annotations, name, namespace } = asRecord(at(pod, 'metadata'));
  const template = {
    metadata: { ...(labels ? { labels } : {}), ...(annotations ? { annotations } : {}) },
    spec: without(asRecord(at(pod, 'spec')), 'ephemeralContainers'),
  };
  return { ...rest, object: withValueAt({ ...blank, metadata: { name, namespace } }, path, template) };
}

/** A classic filter can ask for a name, a namespace and labels at once, which single edits would seldom meet. */
function fittingFilters({ bundles }: Pair, blank: JsonRecord): JsonRecord[] {
  const blocks = bundles.flatMap(({ policy: { spec } }) =>
    [spec, ...settingsOf(spec).rules].map((each) => at(each, 'match')),
  );
  const first = (patterns: unknown): string | undefined => instancesOf(asStrings([patterns].flat())[0] ?? '')[0];
  const filledIn = (pairs: unknown): JsonRecord =>
    Object.fromEntries(Object.entries(asRecord(pairs)).map(([key, value]) => [first(key) ?? key, first(value) ?? '']));
  const own = identityOf(blank);
  const seeds = blocks.flatMap(descriptionsOf).map(({ name, names, namespaces, selector, annotations }) => ({
    ...asRecord(blank.metadata),
    name: asText(first(names ?? name)) ?? own.name,
    ...(own.namespace ? { namespace: asText(first(namespaces)) ?? own.namespace } : {}),
    ...(hasFields(at(selector, 'matchLabels')) ? { labels: filledIn(at(selector, 'matchLabels')) } : {}),
    ...(hasFields(annotations) ? { annotations: filledIn(annotations) } : {}),
  }));
  const distinct = groupBy([...seeds, asRecord(blank.metadata)], (metadata) => writeJson(metadata));
  return Array.from(distinct.values(), ([metadata]) => ({ object: { ...blank, metadata } })).reverse();
}

/** The search of one type for a request on which a pair differs. */
class Search {
  readonly #root: Schema;

  constructor(
    private readonly trials: Trials,
    private readonly reader: EngineReader,
    private readonly type: ResourceType,
    private readonly schema: Schema,
  ) {
    this.#root = requestSchema(schema);
  }

  slots(mentions: Mentions): Slot[] {
    return slotsOf(this.#root, mentions, !isBuiltIn(this.type));
  }

  async explore(explorer: Explorer, creations: number, readsOldObject: boolean): Promise<Difference | undefined> {
    for (let left = creations; left > 0 && !this.trials.isTooCostly; left--) {
      const request = explorer.next();
      const { old, now, difference } = await this.#try(request, 'CREATE');
      if (difference) return this.#shrink(request, difference);
      explorer.learn(request, `${old.course}\n${now.course}`, old.verdict === 'PASSES');
    }
    const later: [JsonRecord, Operation][] = (['UPDATE', 'DELETE'] as const).flatMap((operation) =>
      explorer.found.map((request): [JsonRecord, Operation] => [request, operation]),
    );
    for (let left = readsOldObject ? Math.min(creations, TRIES.updates) / 2 : 0; left > 0; left--) {
      const one = explorer.next();
      // An update changes neither the name nor the namespace.
      const { name, namespace } = asRecord(at(one, 'object', 'metadata'));
      const varied = explorer.vary(one);
      const metadata = { ...asRecord(at(varied, 'object', 'metadata')), name, ...(namespace ? { namespace } : {}) };
      const other = withValueAt(varied, ['object', 'metadata'], metadata);
      later.push([{ ...one, oldObject: other.object }, 'UPDATE'], [{ ...other, oldObject: one.object }, 'UPDATE']);
    }
    for (const [request, operation] of later) {
      const { difference } = await this.#try(request, operation);
      if (difference) return this.#shrink(request, difference);
    }
    return undefined;
  }

  #try(request: JsonRecord, operation: Operation, trials = this.trials): ReturnType<Trials['run']> {
    const { type, schema, reader } = this;
    const stored = (object: unknown): JsonRecord => withDefaults(type, asRecord(object), schema).object;
    const object = stored(request.object);
    const oldObject = operation === 'UPDATE' ? (request.oldObject ? stored(request.oldObject) : object) : undefined;
    const { username, groups, roles, clusterRoles } = asRecord(request.user);
    const user = {
      username: asText(username) ?? 'someone',
      groups: asStrings(groups),
      roles: asStrings(roles),
      clusterRoles: asStrings(clusterRoles),
    };
    const { namespace } = identityOf(object);
    const get: EngineReader['get'] = (wanted, within, name, subresource) => {
      if (resourceName(wanted) !== 'namespaces' || name !== namespace)
        return reader.get(wanted, within, name, subresource);
      const metadata = { ...asRecord(at(request, 'namespaceObject', 'metadata')), name };
      return Promise.resolve(placedManifest(wanted, { apiVersion: 'v1', kind: 'Namespace', metadata }, ''));
    };
    const asked = matchRequestOf({ type, object, oldObject, operation, subresource: '', user });
    return trials.run({ ...asked, unknowns: [] }, { ...reader, get });
  }

  /** Takes parts away for as long as the two still differ. What it tries meanwhile is not counted. */
  async #shrink(found: JsonRecord, first: Difference): Promise<Difference> {
    const trials = this.trials.afresh();
    let [request, difference] = [found, first];
    for (let isSmallest = false; !isSmallest;) {
      isSmallest = true;
      for (const less of smaller(request, this.#root, isKept)) {
        const still = (await this.#try(asRecord(less), first.operation, trials)).difference;
        if (!still) continue;
        [request, difference, isSmallest] = [asRecord(less), still, false];
        break;
      }
    }
    const { object, oldObject, namespaceObject, user } = request;
    return {
      ...difference,
      object: asRecord(object),
      oldObject: isRecord(oldObject) ? oldObject : undefined,
      namespaceObject,
      user,
    };
  }
}

/** Makes requests from the fields and the literals that the policies name, until the two sets differ on one. `onFound` gets one for each outcome. */
export async function compareDerived(
  pair: Pair,
  source: EngineReader,
  onFound?: (requests: readonly JsonRecord[]) => void,
): Promise<Derived> {
  const [trials, reader, mentions] = [new Trials(pair), steady(source), new Mentions(pair.bundles)];
  const home = pair.bundles.map(({ policy }) => policyNameOf(policy).namespace).find(Boolean) ?? 'default';
  const gaps: string[] = [];
  let fields: string[] | undefined;
  let pods: readonly JsonRecord[] = [];
  for (const type of reachOf(pair, reader.catalog).derivedTypes) {
    const schema = await schemaOf(reader, type).catch((error: unknown) => {
      if (!(error instanceof UnsupportedError)) throw error;
      return Schema.UNKNOWN;
    });
    if (!schema.fieldNames.some((name) => !['apiVersion', 'kind', 'metadata'].includes(name))) {
      gaps.push(`The fields of ${type.kind} are not known, so none was derived.`);
      continue;
    }
    const search = new Search(trials, reader, type, schema);
    const metadata = { name: 'app', ...(type.namespaced ? { namespace: home } : {}) };
    const blank = {
      apiVersion: apiVersionOf(type),
      kind: type.kind,
      metadata,
      ...without(asRecord(minimal(schema)), 'apiVersion', 'kind', 'metadata'),
    };
    const path = pods.length > 0 ? templatePathOf(type, schema) : undefined;
    const seeds = [...fittingFilters(pair, blank), ...(path ? pods.map((pod) => forController(pod, blank, path)) : [])];
    const slots = search
      .slots(mentions)
      .filter(({ steps }) => type.namespaced || pathOfSteps(steps) !== 'object.metadata.namespace');
    const explorer = new Explorer(slots, seeds);
    fields ??= slots.map(({ steps }) => pathOfSteps(steps));
    const tries = path ? seeds.length + TRIES.controllers : Math.min(TRIES.creations, 200 * (1 + slots.length));
    trials.evidence.smallest = await search.explore(explorer, tries, mentions.has('oldObject'));
    onFound?.(explorer.found);
    if (trials.evidence.smallest) break;
    if (type.kind === 'Pod' && type.group === '') pods = explorer.found;
  }
  return { ...trials.evidence, fields: fields ?? [], gaps };
}
