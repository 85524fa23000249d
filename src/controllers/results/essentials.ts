import { AUTOGEN_ANNOTATION } from '../../engine/policy/classic-autogen.js';
import { SCORED_ANNOTATION } from '../../engine/policy/policy.js';
import { annotationsOf, identityOf, labelsOf } from '../../kube/object.js';
import { asRecord, type JsonRecord } from '../../runtime/json.js';
import { memoized } from '../../runtime/memoized.js';

/** As much of a policy, an exception or a binding as evaluation reads. */
export const essentialsOf = memoized((object: JsonRecord): JsonRecord => {
  const { namespace, name, uid } = identityOf(object);
  const annotations = Object.entries(annotationsOf(object)).filter(
    ([key]) => key === AUTOGEN_ANNOTATION || key === SCORED_ANNOTATION,
  );
  const metadata = { namespace, name, uid, labels: labelsOf(object), annotations: Object.fromEntries(annotations) };
  return { apiVersion: object.apiVersion, kind: object.kind, metadata, spec: asRecord(object.spec) };
});
