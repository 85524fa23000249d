import { UPDATE_REQUESTS } from '../../controllers/update-request/update-request.js';
import type { Problem } from '../../kube/problem.js';
import type { Context } from './context.js';

/** Whoever may list update requests sees the same names in their messages. */
export function messageFor({ viewer, service }: Context, { message, withoutNames }: Problem): string | Promise<string> {
  if (withoutNames === undefined) return message;
  const scope = { type: UPDATE_REQUESTS, namespace: service.controllers.updateRequest.namespace };
  return viewer
    .sees(scope)
    .then((sees) => (sees ? message : `${withoutNames} The details are for those who may list update requests.`));
}
