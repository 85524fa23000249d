import { requestFor } from '../../controllers/triggers/filing/request.js';
import { NO_REQUEST_ANNOTATIONS } from '../../engine/plan/request-annotations.js';
import type { Reference } from '../../engine/trigger.js';
import { identityOf } from '../../kube/object.js';
import { apiVersionOf, pathOf } from '../../kube/resource-type.js';
import type { Context } from '../common/context.js';
import { mutateEach, type MutationInput, type Payload, Rejection, type TargetResult } from '../common/mutation.js';
import { mayChange, requestWriterFor } from '../update-request/rights.js';
import { identified, type IdentifiedDrift, redacted } from './drift.js';

async function fileRequest(
  context: Context,
  { backgroundRule, trigger }: IdentifiedDrift,
  dryRun: boolean,
): Promise<void> {
  const { updateRequest } = context.service.controllers;
  const { type } = updateRequest;
  if (!type || !backgroundRule) throw new Rejection('UNAVAILABLE', 'The cluster does not serve update requests.');
  // Without both, the request would be left with no status, and no writer would take it up.
  if (!(await mayChange(context, 'REGENERATE')))
    throw new Rejection(
      'FORBIDDEN',
      'You may not create updaterequests and patch their status, nor regenerate updaterequests.kygraph.dev.',
    );
  const { apiVersion, kind, namespace, name, uid } = trigger as Reference;
  const work = { trigger: { apiVersion, kind, namespace, name, uid }, requestAnnotations: NO_REQUEST_ANNOTATIONS };
  const request = { ...requestFor(backgroundRule, [work]), apiVersion: apiVersionOf(type) };
  const write = await requestWriterFor(context, 'REGENERATE');
  const created = await write('create updaterequests', dryRun, (writer) =>
    writer.create(pathOf(type, { namespace: updateRequest.namespace }), request, { dryRun }),
  );
  if (dryRun) return;
  const status = pathOf(type, { ...identityOf(created), subresource: 'status' });
  await write('patch updaterequests/status', false, (writer) =>
    writer.patch(status, { status: { state: 'Pending' } }),
  ).catch((error: unknown) => {
    if (!(error instanceof Rejection)) throw error;
    throw new Rejection(
      error.code,
      `${identityOf(created).name} was filed and got no status, so requeue it. ${error.message}`,
      error.outcome,
    );
  });
}

/** Files a request for the trigger of each object. Objects that share a trigger and a rule share the request. */
export async function regenerate(context: Context, input: MutationInput): Promise<Payload<IdentifiedDrift>> {
  const { viewer, service } = context;
  let known: Promise<Map<string, IdentifiedDrift>> | undefined;
  const read = async (): Promise<Map<string, IdentifiedDrift>> => {
    const reading = await service.controllers.drift.read({ withOrphans: true });
    return new Map(identified(reading).map((drift) => [drift.id, drift]));
  };
  const filed = new Map<string, Promise<void>>();
  const payload = await mutateEach(context, input, {
    name: 'regenerate',
    async find(id) {
      const drift = (await (known ??= read())).get(id);
      return drift && (await viewer.sees(drift.scope)) ? drift : null;
    },
    describe: ({ key }) => key.trim(),
    async apply(drift): Promise<TargetResult<IdentifiedDrift>> {
      if (drift.state === 'ORPHANED')
        throw new Rejection(
          'INVALID_STATE',
          'No rule asks for it any more, so there is nothing to generate. Delete it yourself if it is not wanted.',
        );
      if (drift.isFailing)
        throw new Rejection(
          'INVALID_STATE',
          `A new request would fail too. ${(await redacted(context, drift)).cause ?? ''}`,
        );
      if (drift.isQueued) return { outcome: 'UNCHANGED', node: drift };
      const key = [drift.policy?.uid, drift.rule, drift.trigger?.uid].join();
      const filing = filed.get(key) ?? fileRequest(context, drift, input.dryRun);
      filed.set(key, filing);
      await filing;
      return { outcome: 'ACCEPTED', node: drift };
    },
  });
  const results = payload.results.map(async (result) => ({
    ...result,
    node: result.node && (await redacted(context, result.node)),
  }));
  return { ...payload, results: await Promise.all(results) };
}
