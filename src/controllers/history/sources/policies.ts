import { splitPolicyKey } from '../../../engine/plan/request.js';
import { Revision } from '../../../engine/policy/authorship.js';
import { POLICY_KINDS } from '../../../engine/policy/policy.js';
import { textAt } from '../../../engine/values/record.js';
import type { NewEvent, Standing } from '../../../history/event.js';
import { type Change, Store } from '../../../kube/cache/store.js';
import { type Identity, identityOf } from '../../../kube/object.js';
import { type GroupResource, resourceName, type ResourceType } from '../../../kube/resource-type.js';
import { asRecords, asText, at, type JsonRecord } from '../../../runtime/json.js';
import type { CachedPolicy } from '../../policy-cache/cached-policy.js';
import type { SourceContext } from '../context.js';
import { subjectOf } from '../subjects.js';

/** A policy or an exception, at one generation of its spec. */
interface Edition extends Identity {
  readonly type: GroupResource & Pick<ResourceType, 'version' | 'kind'>;
  readonly revision: Revision;
  /** An exception's first policy. */
  readonly policy: string | undefined;
}

const FAMILY = 'policies';

function standingOf(edition: Edition): Standing {
  const { type, uid, policy, revision } = edition;
  const noun = type.kind === 'PolicyException' ? 'EXCEPTION' : 'POLICY';
  const isNew = revision.generation === 1;
  const beginning: NewEvent = {
    ...subjectOf(type, edition),
    key: `spec ${uid} ${revision.generation}`,
    at: revision.edited.time,
    type: `${noun}_${isNew ? 'CREATED' : 'CHANGED'}`,
    policy,
    actor: revision.editor,
    inferred: false,
    summary: isNew ? 'Created.' : `Its spec was changed, to generation ${revision.generation}.`,
  };
  const ending = { type: `${noun}_DELETED`, summary: 'Deleted.' } as const;
  return { id: uid, family: FAMILY, part: resourceName(type), version: String(revision.generation), beginning, ending };
}

function editionOf({ definition }: CachedPolicy): Edition {
  const { namespace, name, uid, revision, policyKind, apiVersion } = definition;
  return {
    namespace,
    name,
    uid,
    revision,
    policy: name,
    type: { ...policyKind, version: apiVersion.split('/')[1] ?? '' },
  };
}

function readException(object: JsonRecord, type: ResourceType): Edition {
  const [first] = asRecords(at(object, 'spec', 'exceptions') ?? at(object, 'spec', 'policyRefs'));
  const policy = asText(splitPolicyKey(textAt(first, 'policyName') || textAt(first, 'name')).name);
  return { ...identityOf(object), type, revision: new Revision(object), policy };
}

/** Policies and exceptions that come, change and go. */
export function recordPolicies({ cluster, journal, watches, policyCache, lifetime }: SourceContext): void {
  const onChange =
    <T>(read: (value: T) => Edition, isLoading: () => boolean) =>
    (change: Change<T>): void => {
      const edition = read(change.value);
      if (change.type === 'MODIFIED' && read(change.previous).revision.generation === edition.revision.generation)
        return;
      if (isLoading() || change.type === 'STOPPED' || change.type === 'EXCLUDED') return journal.goOver(FAMILY);
      const standing = standingOf(edition);
      const { id, beginning, ending } = standing;
      const now = cluster.clock.now();
      const event =
        change.type === 'DELETED'
          ? { ...beginning, ...ending, key: `gone ${id}`, at: now, actor: undefined }
          : { ...beginning, at: now };
      // Every replica records the event, so that none is lost while the standings change hands.
      journal.record(event);
      journal.update(FAMILY, () => (change.type === 'DELETED' ? { ended: id, event } : { standing }));
    };
  policyCache.policies.changes.on(
    onChange(editionOf, () => policyCache.status.current.state === 'LOADING'),
    lifetime,
  );

  const exceptions = ['kyverno.io', 'policies.kyverno.io'].map((group) => {
    const [resource, store] = [{ group, resource: 'policyexceptions' }, new Store<Edition>(cluster.clock)];
    store.changes.on(
      onChange(
        (edition: Edition) => edition,
        () => store.status.current.state === 'LOADING',
      ),
      lifetime,
    );
    watches.start('PolicyExceptions', { resource, decode: readException }, lifetime, store);
    return { resource, store };
  });
  journal.addSource({
    family: FAMILY,
    unknownParts() {
      const states = [
        ...POLICY_KINDS.map((kind) => [kind, policyCache.statusOf(kind)?.current.state] as const),
        ...exceptions.map(({ resource, store }) => [resource, store.status.current.state] as const),
      ];
      if (states.some(([, state]) => state === 'LOADING')) return undefined;
      return states.flatMap(([resource, state]) => (state === 'SYNCED' ? [] : resourceName(resource)));
    },
    all: () =>
      [
        ...Array.from(policyCache.policies.values(), editionOf),
        ...exceptions.flatMap(({ store }) => [...store.values()]),
      ].map(standingOf),
  });
}
