import { asRecord, asRecords, at, hasFields, isRecord, type JsonRecord } from '../../runtime/json.js';
import { conditionsHold, type ConditionsOutcome, evaluateConditions } from '../classic/conditions.js';
import { elementScope, elementsOf } from '../classic/foreach.js';
import { matchPattern } from '../classic/pattern.js';
import { type Scope, UnknownKeyError } from '../classic/scope.js';
import { hasVariables, substitute } from '../classic/variables.js';
import type { MatchRequest } from '../match/match-request.js';
import { textAt, withValueAt } from '../values/record.js';
import { textOf } from '../values/text.js';
import { type Decision, erred, isPolicyFault, isViolation } from './outcome.js';

/* A classic rule's `pattern`, `anyPattern`, `deny` and `foreach`. The messages are those that Kyverno's reports have. */

interface Body {
  readonly name: string;
  readonly message: string;
  /** What a pattern is compared with. Nothing, for a deletion. */
  readonly subject: unknown;
  readonly isDeletion: boolean;
  readonly depth: number;
}

/** Undefined if a variable in it cannot be filled in. */
async function messageOf(scope: Scope, written: string): Promise<unknown> {
  if (!written.includes('{{')) return written;
  try {
    return await substitute(scope, written);
  } catch (error) {
    if (!isPolicyFault(error)) throw error;
    return undefined;
  }
}

/** `detail` follows the rule's own message, and `cause` stands in for both if that cannot be made. */
async function failureText(
  scope: Scope,
  { name, message }: Body,
  detail: string,
  cause: () => string,
): Promise<string> {
  if (message === '') return `validation error: ${detail}`;
  const text = await messageOf(scope, message);
  if (text === undefined)
    return `validation error: variables substitution error in rule ${name} execution error: ${cause()}`;
  return `validation error: ${textOf(text).replace(/\.?$/, '.')} ${detail}`;
}

const passed = (name: string, which = ''): Decision => ({
  outcome: 'PASS',
  message: `validation rule '${name}' ${which}passed.`,
});

async function judgePattern(scope: Scope, body: Body, pattern: unknown): Promise<Decision> {
  const miss = scope.environment.budget.run(() => matchPattern(body.subject, pattern));
  if (!miss) return passed(body.name);
  const { path, why } = miss;
  if (miss.result === 'skip') return { outcome: 'SKIP', message: why() };
  const detail = `rule ${body.name} ${path ? `failed at path ${path}` : `execution error: ${why()}`}`;
  return {
    outcome: path ? 'FAIL' : 'ERROR',
    message: await failureText(scope, body, detail, why),
    path: path || undefined,
  };
}

async function judgeAnyPattern(scope: Scope, body: Body, patterns: readonly unknown[]): Promise<Decision> {
  const [failures, skips]: [string[], string[]] = [[], []];
  let firstPath = '';
  for (const [index, pattern] of patterns.entries()) {
    const miss = scope.environment.budget.run(() => matchPattern(body.subject, pattern));
    if (!miss) return passed(body.name, `anyPattern[${index}] `);
    const label = `rule ${body.name}[${index}]`;
    if (miss.result === 'skip') skips.push(`${label} skipped: ${miss.why()}`);
    else failures.push(miss.path ? `${label} failed at path ${miss.path}` : `${label} failed: ${miss.why()}`);
    firstPath ||= miss.path;
  }
  const detail = failures.join(' ');
  if (detail)
    return {
      outcome: 'FAIL',
      message: await failureText(scope, body, detail, () => detail),
      path: firstPath || undefined,
    };
  return skips.length > 0 ? { outcome: 'SKIP', message: skips.join(' ') } : { outcome: 'PASS', message: body.message };
}

async function judgeDeny(scope: Scope, { name, message: own }: Body, conditions: unknown): Promise<Decision> {
  let denial: ConditionsOutcome;
  try {
    denial = await evaluateConditions(scope, conditions);
  } catch (error) {
    return erred('failed to check deny conditions', error);
  }
  if (!denial.holds) return passed(name);
  const written = [own, denial.message].filter(Boolean).join('; ');
  const filled = written ? await messageOf(scope, written) : `validation error: rule ${name} failed`;
  const message = filled === undefined ? denial.message : filled;
  const notText = "the produced message didn't resolve to a string, check your policy definition.";
  return { outcome: 'FAIL', message: typeof message === 'string' ? message : notText };
}

/** Kyverno passes over an element whose preconditions cannot be evaluated. */
async function passesPreconditions(scope: Scope, entry: JsonRecord): Promise<boolean> {
  try {
    return await conditionsHold(scope, entry.preconditions);
  } catch (error) {
    if (!isPolicyFault(error)) throw error;
    return false;
  }
}

async function judgeForeach(scope: Scope, body: Body, entries: readonly JsonRecord[]): Promise<Decision | undefined> {
  const listScope = body.isDeletion
    ? scope.with({ request: withValueAt(scope.data.request, ['object'], null) })
    : scope;
  let hasApplied = false;
  let listError: Decision | undefined;
  for (const entry of entries) {
    let elements: readonly unknown[] = [];
    try {
      elements = await elementsOf(listScope, entry, body.depth);
    } catch (error) {
      if (!(error instanceof UnknownKeyError)) listError = erred('failed to evaluate list', error);
    }
    for (const [index, element] of elements.entries()) {
      if (element === null) continue;
      if (entry.elementScope === true && !isRecord(element))
        return {
          outcome: 'ERROR',
          message: 'failed to process foreach: elementScope is true, and an element is not a map',
        };
      const inner = elementScope(scope, entry, body.depth, element, index);
      if (entry.preconditions && !(await passesPreconditions(inner, entry))) continue;
      const subject = entry.elementScope !== false && hasFields(element) ? element : body.subject;
      const decision = await judgeStep(inner, { ...body, subject, depth: body.depth + 1 }, entry);
      if (decision && isViolation(decision)) return { ...decision, message: `validation failure: ${decision.message}` };
      hasApplied ||= decision?.outcome === 'PASS';
    }
  }
  return hasApplied ? { outcome: 'PASS', message: 'rule passed' } : listError;
}

async function judgeStep(scope: Scope, body: Body, step: JsonRecord): Promise<Decision | undefined> {
  if (step.deny) return judgeDeny(scope, body, at(step.deny, 'conditions'));
  if (!step.pattern && !step.anyPattern) return judgeForeach(scope, body, asRecords(step.foreach));
  let pattern: unknown = step.pattern ?? step.anyPattern;
  try {
    if (hasVariables(pattern)) pattern = await substitute(scope, pattern);
  } catch (error) {
    return erred('variable substitution failed', error);
  }
  if (body.subject === undefined) return undefined;
  if (step.pattern) return judgePattern(scope, body, pattern);
  if (Array.isArray(pattern)) return judgeAnyPattern(scope, body, pattern);
  return { outcome: 'ERROR', message: 'failed to deserialize anyPattern, expected type array' };
}

/** Undefined if there is nothing to judge, as when a `foreach` has no element. */
export function judgeBody(
  scope: Scope,
  rule: JsonRecord,
  { object, operation }: MatchRequest,
): Promise<Decision | undefined> {
  const isDeletion = operation === 'DELETE';
  const [name, message] = [textAt(rule, 'name'), textAt(rule, 'validate', 'message')];
  return judgeStep(
    scope,
    { name, message, subject: isDeletion ? undefined : object, isDeletion, depth: 0 },
    asRecord(rule.validate),
  );
}
