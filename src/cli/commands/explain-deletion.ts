import { SetupError } from '../../kube/errors.js';
import { type Api, given } from '../api/api.js';
import { notFound } from '../api/objects.js';
import * as ops from '../api/operations.generated.js';
import { type Exit, UsageError } from '../exit.js';
import { manifestVariable, readManifestInputs } from '../input.js';
import { inNamespace, objectName } from '../output/names.js';
import { count, number, type Span, toned } from '../output/text.js';
import { age, moment } from '../output/time.js';
import type { Session } from '../session.js';
import { answerEach } from './answers.js';

const KINDS = ['DeletingPolicy', 'NamespacedDeletingPolicy'];

const FATES: Readonly<Record<ops.MatchResult, Span>> = {
  APPLIES: toned('bad', 'deleted'),
  UNKNOWN: toned('warn', 'unknown'),
  DOES_NOT_APPLY: toned('good', 'spared'),
};

async function findPolicy(api: Api, name: string, namespacedFirst: boolean): Promise<ops.CliDeletionFragment> {
  for (const type of namespacedFirst ? KINDS.toReversed() : KINDS) {
    const input = { policy: { type, name, namespace: api.namespace } };
    const { previewTtl } = await api.ask(ops.PreviewDeletionDocument, { input });
    if (previewTtl) return given(previewTtl.policy);
  }
  throw notFound({ type: 'deletingpolicy', name }, api);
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
  if (objects.length < selectedCount + unknownCount) session.note(`These are the first ${number(objects.length)}.`);
  for (const { message } of policy.problems) session.warn(message);
}

export async function explainDeletion(
  session: Session,
  name: string | undefined,
  paths?: readonly string[],
): Promise<Exit> {
  if (Boolean(name) === Boolean(paths)) throw new UsageError('give either the name of a deleting policy or -f');
  const manifests = (await readManifestInputs(paths ?? [], session.interrupted)).filter(({ kind }) =>
    KINDS.includes(kind),
  );
  if (paths && manifests.length === 0) throw new SetupError(`there is no ${KINDS.join(' or ')} in ${paths.join(', ')}`);

  const api = await session.connect([]);
  const { namespace } = session.flags;
  const questions = name
    ? [{ ask: () => findPolicy(api, name, namespace !== undefined) }]
    : manifests.map((manifest) => ({
        origin: manifest.origin,
        ask: async () => {
          const home = manifest.kind === 'DeletingPolicy' ? undefined : api.namespace;
          const input = { policyManifest: manifestVariable(manifest, namespace, home) };
          return given((await api.ask(ops.PreviewDeletionDocument, { input })).previewTtl?.policy);
        },
      }));
  return answerEach(
    session,
    questions,
    (policy) => describe(session, policy),
    ({ complete }) => complete,
  );
}
