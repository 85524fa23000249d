import { UPDATE_REQUESTS } from '../../controllers/update-request/update-request.js';
import type { KubeWriter } from '../../kube/client/client.js';
import type { BulkAction } from '../bulk-run/bulk-runs.js';
import type { Context } from '../common/context.js';
import { hasCode } from '../common/errors.js';
import { Rejection, write } from '../common/mutation.js';
import { KYGRAPH_GROUP } from '../common/viewer.js';

/** As `write`, with whichever account the change is to be made by. */
export type RequestWriter = <T>(what: string, dryRun: boolean, send: (writer: KubeWriter) => Promise<T>) => Promise<T>;

type RequestAction = BulkAction | 'REGENERATE';

const OWN_RIGHTS = {
  REGENERATE: [{ verb: 'create' }, { verb: 'patch', subresource: 'status' }],
  CANCEL: [{ verb: 'delete' }],
  REQUEUE: [{ verb: 'patch' }, { verb: 'patch', subresource: 'status' }],
};

async function mayWriteItself({ service, viewer }: Context, action: RequestAction): Promise<boolean> {
  const target = { ...UPDATE_REQUESTS, namespace: service.controllers.updateRequest.namespace };
  for (const need of OWN_RIGHTS[action]) if (!(await viewer.can({ ...target, ...need }))) return false;
  return true;
}

/** Whoever may patch or delete a request can read it in the answer. These verbs grant the change without that. */
function mayAskKygraph({ service, viewer }: Context, action: RequestAction): Promise<boolean> {
  const { namespace } = service.controllers.updateRequest;
  return viewer.can({
    verb: action.toLowerCase(),
    group: KYGRAPH_GROUP,
    resource: UPDATE_REQUESTS.resource,
    namespace,
  });
}

/** Of requests in general. A role that names single ones is not looked for, which would cost a review for each. */
export async function mayChange(context: Context, action: RequestAction): Promise<boolean> {
  return (await mayWriteItself(context, action)) || mayAskKygraph(context, action);
}

/** The caller's own token wherever it could do, so that the cluster's audit log has the caller's name. */
export async function requestWriterFor(context: Context, action: RequestAction): Promise<RequestWriter> {
  const { service, viewer } = context;
  if (!(await mayAskKygraph(context, action)) || (await mayWriteItself(context, action)))
    return (what, dryRun, send) => write(what, dryRun, () => send(viewer.caller.client));
  // The API server will not see the token, and a bulk run can outlast it.
  await viewer.caller.confirm().catch((error: unknown) => {
    throw hasCode(error, 'UNAUTHENTICATED') ? new Rejection('FORBIDDEN', 'Your token is no longer accepted.') : error;
  });
  return (what, dryRun, send) =>
    write(what, dryRun, () => send(service.requestWriter)).catch((error: unknown) => {
      const isRefused = error instanceof Rejection && error.code === 'FORBIDDEN';
      throw isRefused ? new Rejection('UNAVAILABLE', `kygraph may not ${what}, so it cannot do this for you.`) : error;
    });
}
