import { SetupError } from '../../runtime/errors.js';
import { type Api, ApiFailure, given } from '../api/api.js';
import { notFound } from '../api/objects.js';
import * as ops from '../api/operations.generated.js';
import { answerEach } from '../commands/answers.js';
import { type Exit, UsageError } from '../exit.js';
import { manifestVariable, readManifestInputs } from '../input.js';
import { inNamespace, objectName } from '../output/names.js';
import { count, number, type Span, toned } from '../output/text.js';
import { age, moment } from '../output/time.js';
import type { Session } from '../session.js';

const CLUSTER_KINDS = ['DeletingPolicy', 'ClusterCleanupPolicy'];
const NAMESPACED_KINDS = ['NamespacedDeletingPolicy', 'CleanupPolicy'];
const KINDS = [...CLUSTER_KINDS, ...NAMESPACED_KINDS];
const PAGE_SIZE = 1000;

const FATES: Readonly<Record<ops.MatchResult, Span>> = {
  APPLIES: toned('bad', 'deleted'),
  UNKNOWN: toned('warn', 'unknown'),
  DOES_NOT_APPLY: toned('good', 'spared'),
};

/** With all its objects, page by page. */
async function preview(api: Api, input: ops.PreviewTtlInput): Promise<ops.CliDeletionFragment | undefined> {
  const objects: ops.CliDeletionFragment['objects'][number][] = [];
  for (;;) {
    const { previewTtl } = await api.ask(ops.PreviewDeletionDocument, {
      input,
      first: PAGE_SIZE,
      after: objects.at(-1)?.cursor,
    });
    const page = previewTtl?.policy;
    objects.push(...(page?.objects ?? []));
    if (!page || page.objects.length < PAGE_SIZE) return page ? { ...page, objects } : undefined;
  }
}

async function findPolicy(api: Api, name: string, namespacedFirst: boolean): Promise<ops.CliDeletionFragment> {
  const kinds = namespacedFirst ? [...NAMESPACED_KINDS, ...CLUSTER_KINDS] : KINDS;
  const { service } = await api.ask(ops.ServedKindsDocument, { names: kinds });
  let refusal: unknown;
  for (const type of service.kindsNamed.flatMap((kind) => kind ?? [])) {
    const found = await preview(api, { policy: { type, name, namespace: api.namespace } }).catch((error: unknown) => {
      if (!(error instanceof ApiFailure && error.code === 'FORBIDDEN')) throw error;
      refusal ??= error;
    });
    if (found) return found;
  }
  throw refusal instanceof Error ? refusal : notFound({ type: 'deletingpolicy', name }, api);
}

function describe(session: Session, policy: ops.CliDeletionFragment): void {
  const { out } = session;
  const { selectedCount, unknownCount, examinedCount, objects } = policy;
  const unknown = unknownCount > 0 ? `, and perhaps ${number(unknownCount)} more` : '';
  out.facts({
    Policy: inNamespace(`${policy.kind} ${policy.name}`, policy.namespace),
    Schedule: policy.schedule,
    'Last run': policy.lastRunAt && moment(policy.lastRunAt),
    'Next run': policy.nextRunAt ? moment(policy.nextRunAt) : toned('bad', 'never'),
    'Would delete': `${number(selectedCount)} of ${count(examinedCount, 'object')}${unknown}`,
  });
  if (objects.length > 0) out.line();
  out.table(
    [
      { title: 'NAMESPACE', cell: ({ resource }) => resource.namespace },
      { title: 'OBJECT', cell: ({ resource }) => objectName(resource) },
      { title: 'UID', cell: ({ resource }) => resource.uid, wide: true },
      { title: 'AGE', cell: ({ createdAt }) => age(createdAt) },
      { title: 'WOULD-BE', cell: ({ result }) => FATES[result] },
      { title: 'WHY', cell: ({ reason }) => reason },
    ],
    objects,
  );
  for (const { message } of policy.problems) session.warn(message);
}

export async function explainDeletion(
  session: Session,
  name: string | undefined,
  paths?: readonly string[],
): Promise<Exit> {
  if (Boolean(name) === Boolean(paths))
    throw new UsageError('give either the name of a deleting or cleanup policy, or -f');
  const manifests = (await readManifestInputs(paths ?? [], session.interrupted)).filter(({ kind }) =>
    KINDS.includes(kind),
  );
  if (paths && manifests.length === 0)
    throw new SetupError(`there is no deleting or cleanup policy in ${paths.join(', ')}`);

  const api = await session.connect([]);
  const { namespace } = session.flags;
  const questions = name
    ? [{ ask: () => findPolicy(api, name, namespace !== undefined) }]
    : manifests.map((manifest) => ({
        origin: manifest.origin,
        ask: async () => {
          const home = CLUSTER_KINDS.includes(manifest.kind) ? undefined : api.namespace;
          const input = { policyManifest: manifestVariable(manifest, namespace, home) };
          return given(await preview(api, input));
        },
      }));
  return answerEach(
    session,
    questions,
    (policy) => describe(session, policy),
    ({ complete }) => complete,
  );
}
