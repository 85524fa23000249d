import { isPathSegment } from '../../engine/confined-reader.js';
import type { Operation } from '../../engine/match/admission.js';
import { without } from '../../engine/values/record.js';
import { ApiError, isAdmissionDenial } from '../../kube/errors.js';
import { identityOf, SERVER_METADATA } from '../../kube/object.js';
import { attemptOn } from '../../kube/problem.js';
import { pathOf } from '../../kube/resource-type.js';
import { asRecord, type JsonRecord } from '../../runtime/json.js';
import type { Context } from '../common/context.js';
import { type TypedObject, unavailable } from '../common/object-input.js';

export type DryRun =
  | { readonly is: 'accepted'; readonly object: JsonRecord }
  | { readonly is: 'denied'; readonly why: string }
  | { readonly is: 'impossible'; readonly why: string };

/** Sends the request as the caller, with `dryRun=All`. An update is a server-side apply. */
export async function dryRun(
  { viewer, closed }: Context,
  { type, object }: TypedObject,
  operation: Operation,
): Promise<DryRun> {
  const { client } = viewer.caller;
  const { namespace, name } = identityOf(object);
  const options = { dryRun: true, signal: closed() };
  const manifest = { ...object, metadata: without(asRecord(object.metadata), ...SERVER_METADATA) };
  const applying = {
    ...options,
    query: { fieldManager: 'kygraph', force: 'true' },
    headers: { 'content-type': 'application/apply-patch+yaml' },
  };
  const isNamed = operation === 'CREATE' || isPathSegment(name);
  if (operation === 'CONNECT' || !isNamed) return { is: 'impossible', why: 'such a request has none' };
  try {
    if (operation === 'CREATE')
      return { is: 'accepted', object: await client.create(pathOf(type, { namespace }), manifest, options) };
    const path = pathOf(type, { namespace, name });
    if (operation === 'UPDATE') return { is: 'accepted', object: await client.patch(path, manifest, applying) };
    await client.delete(path, {}, options);
    return { is: 'accepted', object };
  } catch (error) {
    if (!(error instanceof ApiError)) throw unavailable(error, attemptOn('reach', type, namespace));
    const detail = error.detail();
    if (isAdmissionDenial(error)) return { is: 'denied', why: detail };
    if (error.status === 404)
      return {
        is: 'impossible',
        why: operation === 'DELETE' ? 'the object does not exist' : `the namespace ${namespace} does not exist`,
      };
    if (error.status === 409) return { is: 'impossible', why: 'the object exists already' };
    if (/is forbidden: User "|does not support dry run/.test(detail) || [401, 405, 429].includes(error.status))
      return { is: 'impossible', why: error.status === 403 ? 'you may not make the request' : error.message };
    // A webhook that cannot be called refuses the request too.
    return error.status < 500 || detail.includes('failed calling webhook')
      ? { is: 'denied', why: detail }
      : { is: 'impossible', why: error.message };
  }
}
