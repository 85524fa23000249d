import { heededAnnotationsOf } from '../../engine/policy/read-policy.js';
import { identityOf, labelsOf } from '../../kube/object.js';
import { asRecord, type JsonRecord } from '../../runtime/json.js';
import { memoized } from '../../runtime/memoized.js';

/** As much of a policy, an exception or a binding as evaluation reads. */
export const essentialsOf = memoized((object: JsonRecord): JsonRecord => {
  const { namespace, name, uid } = identityOf(object);
  const metadata = { namespace, name, uid, labels: labelsOf(object), annotations: heededAnnotationsOf(object) };
  return { apiVersion: object.apiVersion, kind: object.kind, metadata, spec: asRecord(object.spec) };
});
