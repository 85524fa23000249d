import { annotationsOf, identityOf, labelsOf } from '../../kube/object.js';
import { asArray, asRecord, asRecords, asStrings, asText, at, isRecord, type JsonRecord } from '../../runtime/json.js';
import type { Environment } from '../environment.js';
import { matchesWildcard } from '../limits.js';
import { dependsOn, inNamespace, lacks, type MatchRequest, unknownIn } from '../match/match-request.js';
import type { RuleAction, RuleMatch } from '../match/rule-match.js';
import { attempt, every, listed, type MatchVerdict, no, unknown, YES } from '../match/verdict.js';
import { AUTOGEN_ANNOTATION, expandRules, runnableRule } from '../policy/classic-autogen.js';
import { descriptionsOf, generates, mutates, validates, verifiesImages } from '../policy/classic-rule.js';
import { dependsOnLabels, enforcesIn, readFailureAction } from '../policy/failure-action.js';
import { settingsOf } from '../policy/settings.js';
import type { EngineReader } from '../reader.js';
import { textAt } from '../values/record.js';
import { judgeRule } from './applicability.js';
import { withContext } from './context.js';
import { mutateObject } from './mutate.js';
import { readsOfRule } from './reads.js';
import { imagesOf, type Scope, triggerScope } from './scope.js';

type Work = 'validate' | 'mutate' | 'mutate-existing' | 'generate' | 'verifyImages';

function workOf(rule: JsonRecord): Work | undefined {
  if (validates(rule)) return 'validate';
  if (mutates(rule)) return asArray(at(rule, 'mutate', 'targets')).length > 0 ? 'mutate-existing' : 'mutate';
  if (generates(rule)) return 'generate';
  return verifiesImages(rule) ? 'verifyImages' : undefined;
}

/** What Kyverno leaves undone for an operation, although `match` lets it through. */
function judgeOperation(rule: JsonRecord, { operation }: MatchRequest): MatchVerdict {
  const work = workOf(rule);
  if (!work) return no('INVALID_POLICY', 'it has no mutate, generate, validate or verifyImages');
  const isNamed = descriptionsOf(rule.match).some(({ operations }) => asStrings(operations).includes(operation));
  const unlessNamed = isNamed ? YES : no('OPERATION', `a ${work} rule runs on ${operation} only if it names that`);
  if (operation === 'CONNECT' && work === 'mutate') return unlessNamed;
  if (operation !== 'DELETE') return YES;
  if (work === 'generate' || work === 'mutate-existing') return unlessNamed;
  if (work !== 'validate') return no('OPERATION', `a ${work} rule does nothing on DELETE`);
  const skipped = ['pattern', 'anyPattern', 'podSecurity', 'manifests'].find((check) => at(rule, 'validate', check));
  return skipped ? no('OPERATION', `validate.${skipped} is not checked on DELETE`) : YES;
}

export function judgeImages(scope: Scope, rule: JsonRecord, matchRequest: MatchRequest): MatchVerdict {
  if (workOf(rule) !== 'verifyImages') return YES;
  if (lacks(matchRequest, 'body')) return unknown('IMAGE', `it ${dependsOn('body')}`);
  if (isRecord(rule.imageExtractors)) return unknown('IMAGE', 'its imageExtractors are not evaluated');
  const images = Object.values(imagesOf(matchRequest.object, scope.environment.reader.config().defaultRegistry))
    .flatMap((group) => Object.values(asRecord(group)))
    .map((image) => textAt(image, 'reference'));
  const entries = asRecords(rule.verifyImages).map((entry) => ({
    wanted: asStrings([entry.image, entry.imageReferences].flat()),
    skipped: asStrings(entry.skipImageReferences),
  }));
  if (JSON.stringify(entries).includes('{{')) return unknown('IMAGE', 'its image references hold variables');
  const fits = (patterns: string[], image: string): boolean => patterns.some((text) => matchesWildcard(text, image));
  return entries.some(({ wanted, skipped }) => images.some((image) => fits(wanted, image) && !fits(skipped, image)))
    ? YES
    : no(
        'IMAGE',
        `none of the object's images is one that it verifies: ${listed(entries.flatMap(({ wanted }) => wanted))}`,
      );
}

async function actionsOf(
  reader: EngineReader,
  spec: JsonRecord,
  rule: JsonRecord,
  matchRequest: MatchRequest,
): Promise<RuleAction[]> {
  const work = workOf(rule);
  if (work === 'mutate') return ['MUTATE'];
  if (work === 'mutate-existing') return ['MUTATE_EXISTING'];
  if (work !== 'validate' && work !== 'verifyImages') return work ? ['GENERATE'] : [];
  const failureAction = asRecords(rule.verifyImages).find((entry) => asText(entry.failureAction))?.failureAction;
  const action = readFailureAction(spec, work === 'validate' ? rule : { validate: { failureAction } }, () => undefined);
  const placed = dependsOnLabels(action)
    ? await inNamespace(reader, matchRequest)
    : { matchRequest, namespace: undefined };
  if (lacks(placed.matchRequest, 'namespace')) return [];
  const { namespace: name } = identityOf(matchRequest.object);
  const enforces = enforcesIn(action, name ? { name, labels: labelsOf(placed.namespace ?? {}) } : undefined);
  const onFailure: RuleAction[] = enforces
    ? ['ENFORCE']
    : settingsOf(spec).emitsWarnings
      ? ['AUDIT', 'WARN']
      : ['AUDIT'];
  return work === 'validate' ? onFailure : ['VERIFY_IMAGES', ...onFailure];
}

/** The request as a rule that mutates leaves it for the policy's later rules. */
async function afterMutation(
  scope: Scope,
  rule: JsonRecord,
  matchRequest: MatchRequest,
  verdict: MatchVerdict,
): Promise<MatchRequest> {
  let { object } = matchRequest;
  const mutation = { mutate: rule.mutate, context: rule.context };
  const isSure = verdict.result === 'matched' && !unknownIn(matchRequest, () => readsOfRule(mutation), mutation);
  const outcome = await attempt('CONDITION', async () => {
    if (isSure) object = await mutateObject(scope, asRecord(rule.mutate), matchRequest.type, object);
    return YES;
  });
  return isSure && outcome.result === 'matched'
    ? { ...matchRequest, object }
    : { ...matchRequest, unknowns: [...(matchRequest.unknowns ?? []), 'mutation'] };
}

async function judgeAdmission(
  scope: Scope,
  policy: JsonRecord,
  rule: JsonRecord,
  matchRequest: MatchRequest,
): Promise<MatchVerdict> {
  const judged = await judgeRule(scope, policy, rule, matchRequest);
  if (judged.result === 'unmatched' && ['KIND', 'SUBRESOURCE'].includes(judged.cause)) return judged;
  const images = await attempt('IMAGE', () =>
    scope.environment.budget.run(() => judgeImages(scope, rule, matchRequest)),
  );
  return every([judgeOperation(rule, matchRequest), judged, images]);
}

/** Each rule of a `ClusterPolicy` or `Policy`, followed by autogen's. */
export async function matchClassicPolicy(
  newEnvironment: () => Environment,
  policy: JsonRecord,
  asked: MatchRequest,
): Promise<RuleMatch[]> {
  const spec = asRecord(policy.spec);
  const rules = expandRules(settingsOf(spec).rules, asText(annotationsOf(policy)[AUTOGEN_ANNOTATION]));
  const matches: RuleMatch[] = [];
  const firstToApply = new Map<Work | undefined, string>();
  let matchRequest = asked;
  for (const [index, expanded] of rules.entries()) {
    const rule = runnableRule(expanded);
    const [name, work] = [textAt(rule, 'name'), workOf(rule)];
    const environment = newEnvironment();
    const verdict = await attempt('INVALID_POLICY', async () => {
      const scope = withContext(triggerScope(environment, matchRequest), rule.context);
      const own = await judgeAdmission(scope, policy, rule, matchRequest);
      if (own.result === 'unmatched') return own;
      if (settingsOf(spec).stopsAtFirstRule) {
        // Whether the earlier rule counts as applied rests on its outcome, such as whether its patch changes anything.
        const earlier = firstToApply.get(work);
        if (earlier !== undefined)
          return unknown('EARLIER_RULE', `with applyRules: One, it runs only if the rule ${earlier} has no effect`);
        firstToApply.set(work, name);
      }
      const isFollowed = rules.some((later, place) => place > index && later.generatedFor === expanded.generatedFor);
      if (work === 'mutate' && isFollowed) matchRequest = await afterMutation(scope, rule, matchRequest, own);
      return own;
    });
    const actions = await actionsOf(environment.reader, spec, rule, matchRequest);
    matches.push({ rule: name, autogenerated: expanded.generatedFor !== undefined, verdict, actions });
  }
  return matches;
}
