import { matchesLabels } from '../../kube/label-selector.js';
import { identityOf, labelsOf } from '../../kube/object.js';
import { hasFields, type JsonRecord } from '../../runtime/json.js';
import { Evaluator } from '../cel/evaluator.js';
import { judgeConditions } from '../cel/match.js';
import type { Environment } from '../environment.js';
import { selectorOf } from '../lookup.js';
import { settingsOf } from '../policy/settings.js';
import { requestOf } from '../trigger.js';
import { textAt } from '../values/record.js';
import {
  describeSelector,
  inNamespace,
  inUnknownNamespace,
  matchNamespace,
  type MatchRequest,
} from './match-request.js';
import { attempt, inTurn, type MatchVerdict, no, YES } from './verdict.js';

const selects = (selector: JsonRecord, object: JsonRecord): boolean =>
  matchesLabels(selectorOf(selector), labelsOf(object));

const byWebhook = (verdict: MatchVerdict): MatchVerdict =>
  verdict.result === 'matched' ? verdict : { ...verdict, reason: `for Kyverno's webhooks, ${verdict.reason}` };

async function judgeNamespace(
  { reader }: Environment,
  selector: JsonRecord,
  asked: MatchRequest,
): Promise<MatchVerdict> {
  const { type, object } = asked;
  if (type.group === '' && type.kind === 'Namespace') {
    // The API server adds this label, so a manifest need not have it.
    const labels = { ...labelsOf(object), 'kubernetes.io/metadata.name': identityOf(object).name };
    return matchNamespace(asked, selector, (part) => selects(part, { metadata: { labels } }));
  }
  if (!type.namespaced || !hasFields(selector)) return YES;
  // The chart's selector goes by the name alone, which takes no read.
  const unread = inUnknownNamespace(asked);
  const byName = matchNamespace(unread.matchRequest, selector, (part) => selects(part, unread.namespace ?? {}));
  if (byName.result !== 'unknown') return byName;
  const { matchRequest, namespace = {} } = await inNamespace(reader, asked);
  return matchNamespace(matchRequest, selector, (part) => selects(part, namespace));
}

/**
 * Whether Kyverno would hear of a request at all, going by its ConfigMap. This holds for what happens to an object,
 * and not for a pass over existing objects, which Kyverno lists by itself.
 */
export function judgeWebhook(
  environment: Environment,
  policy: JsonRecord,
  matchRequest: MatchRequest,
): Promise<MatchVerdict> {
  const config = environment.reader.config();
  const { object, oldObject, requester } = matchRequest;
  const byUser = (): MatchVerdict => {
    const key = requester && config.exclusionOf(requester);
    return key ? no('USER', `${key} in Kyverno's ConfigMap leaves the user out`) : YES;
  };
  const byLabels = (): MatchVerdict =>
    [object, oldObject].some((version) => version && selects(config.objectSelector, version))
      ? YES
      : no('OBJECT_SELECTOR', `the object's labels do not fit ${describeSelector(config.objectSelector)}`);
  const byConditions = (): Promise<MatchVerdict> | MatchVerdict => {
    const hasOwn = settingsOf(policy.spec).webhookConditions.length > 0;
    const isClassic = textAt(policy, 'apiVersion').startsWith('kyverno.io/');
    if (!isClassic || hasOwn || config.matchConditions.length === 0) return YES;
    const request = requestOf(matchRequest);
    const evaluator = new Evaluator(environment, { request, object: request.object, oldObject: request.oldObject });
    return judgeConditions(evaluator, config.matchConditions, { matchRequest });
  };
  return inTurn([
    byUser,
    () =>
      attempt('NAMESPACE_SELECTOR', () => judgeNamespace(environment, config.namespaceSelector, matchRequest)).then(
        byWebhook,
      ),
    () => attempt('OBJECT_SELECTOR', byLabels).then(byWebhook),
    () => attempt('CONDITION', byConditions).then(byWebhook),
  ]);
}
