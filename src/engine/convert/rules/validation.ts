import { writeJson } from '../../../formats/json-text.js';
import { asRecord, asRecords, asText, at, type JsonRecord } from '../../../runtime/json.js';
import { textAt } from '../../values/record.js';
import { and, choose, not, or } from '../cel/logic.js';
import { type Cel, FALSE, isFalse, literal, TRUE } from '../cel/node.js';
import { printCel } from '../cel/print.js';
import { staticTypeOf } from '../cel/static-type.js';
import { concatText, invoke, orValue, select } from '../cel/terms.js';
import { type Condition, conditionsOf, oneCondition, surelyHolds } from '../expressions/conditions.js';
import { elementNames, withEntries } from '../expressions/context.js';
import { HOLE } from '../expressions/jmespath.js';
import type { Names } from '../expressions/names.js';
import { ofPattern, passesPattern } from '../expressions/pattern.js';
import { Holes, substituted } from '../expressions/variables.js';
import { isOperation, patternSubjectOf, requestNames, type Requests } from '../match/request.js';
import { cannot, Refusal, requireOnly } from '../refusal.js';
import type { Origin } from '../source.js';
import { TEXT } from '../values/field-type.js';
import {
  flatMapItems,
  itemsOf,
  itemsOrItself,
  joinedItems,
  listCel,
  oneItem,
  onlyIf,
  someItem,
} from '../values/items.js';
import { certain, computed, constant, type Items, textCel, type Value } from '../values/value.js';

/* `pattern`, `anyPattern`, `deny` and `foreach`, as `validate/rule-body.ts` judges them. */

interface Judgement {
  /** It fails or errs. */
  readonly violates: Cel;
  readonly errs: Cel;
  /** It neither skips nor violates. */
  readonly passes: Cel;
  /** The message of each part that violates. */
  readonly messages: Items;
}

interface Step {
  readonly names: Names;
  /** As the list of a `foreach` sees them. */
  readonly listNames: Names;
  readonly subject: Value;
  readonly message: string;
  readonly depth: number;
}

/** A message never fails: a variable that cannot be filled in is left empty. */
export function messageCel(names: Names, written: string): Cel {
  try {
    const holes = new Holes(names);
    const pieces = holes.punch(written.trim()).split(HOLE);
    const textOfHole = (index: number): Cel =>
      choose(not(holes.errors[index] ?? FALSE), textCel(holes.holes[index] ?? constant('')), literal(''));
    const cel = concatText(...pieces.map((piece, index) => (index % 2 === 0 ? piece : textOfHole(Number(piece)))));
    printCel(cel);
    return staticTypeOf(cel) === 'string' ? cel : invoke('string', cel);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    names.origin.notes.add(`A message is kept as it is written, since ${error.construct} in it is not converted.`);
    return literal(written.trim());
  }
}

const judged = (errs: Cel, fails: Cel, passes: Cel, message: Cel): Judgement => ({
  errs,
  violates: or(errs, fails),
  passes: and(not(errs), passes),
  messages: oneItem(computed(message, TEXT), or(errs, fails)),
});

function judgeDenial({ names, message }: Step, conditions: unknown): Judgement {
  const { holds, error } = conditionsOf(names, conditions);
  const all = [at(conditions, 'any'), at(conditions, 'all') ?? conditions].flatMap(asRecords);
  const details = all
    .filter((condition) => asText(condition.message))
    .map((condition) => {
      const text = concatText(message ? '; ' : '', messageCel(names, textAt(condition, 'message')));
      return all.length === 1 ? text : choose(surelyHolds(oneCondition(names, condition)), text, literal(''));
    });
  return judged(error, holds, not(holds), concatText(messageCel(names, message), ...details));
}

function judgePatterns({ names, subject, message }: Step, patterns: readonly unknown[]): Judgement {
  const outcomes = patterns.map((pattern) => ofPattern(names, certain(subject), pattern));
  const passes = or(...outcomes.map(passesPattern));
  const fails = outcomes.every(({ skips }) => isFalse(skips))
    ? not(passes)
    : and(or(...outcomes.map((each) => each.fails)), outcomes.length > 1 ? not(passes) : TRUE);
  return judged(
    substituted(names, patterns).error,
    and(subject.present, fails),
    and(subject.present, passes),
    messageCel(names, message),
  );
}

function judgeEach(step: Step, entries: readonly JsonRecord[]): Judgement {
  const lists = entries.map((entry) => {
    requireOnly(
      entry,
      ['list', 'elementScope', 'context', 'preconditions', 'pattern', 'anyPattern', 'deny', 'foreach'],
      'foreach.',
    );
    const list = new Holes(step.listNames).lookUp(textAt(entry, 'list'));
    const elements = onlyIf(not(list.error), list.type.kind === 'unknown' ? itemsOf(list) : itemsOrItself(list));
    const judgeOne = (element: Value): Judgement => {
      const [names, listNames] = [step.names, step.listNames].map((outer) =>
        elementNames(outer, entry, step.depth, certain(element)),
      ) as [Names, Names];
      const isSubject = entry.elementScope !== false && ['object', 'unknown'].includes(element.type.kind);
      const preconditions = surelyHolds(conditionsOf(names, entry.preconditions));
      if (preconditions.mayFail)
        cannot(
          'a read in the preconditions of a foreach',
          'A classic rule passes over the element if it fails, and CEL cannot.',
        );
      const inner = judgeStep(
        { ...step, names, listNames, subject: isSubject ? certain(element) : step.subject, depth: step.depth + 1 },
        entry,
      );
      const applies = and(element.present, preconditions);
      return {
        violates: and(applies, inner.violates),
        errs: and(applies, inner.errs),
        passes: and(applies, inner.passes),
        messages: onlyIf(applies, inner.messages),
      };
    };
    return { list, elements, judgeOne };
  });
  const anywhere = (part: 'violates' | 'errs' | 'passes'): Cel =>
    or(...lists.map(({ elements, judgeOne }) => someItem(elements, (element) => judgeOne(element)[part])));
  // A list that cannot be worked out is an error only if no element of any list passes.
  const isBroken = or(...lists.map(({ list }) => list.error));
  const isStuck = isFalse(isBroken) ? FALSE : and(isBroken, not(anywhere('passes')));
  const violates = or(anywhere('violates'), isStuck);
  return {
    violates,
    errs: or(anywhere('errs'), isStuck),
    passes: step.depth === 0 ? not(violates) : and(not(violates), anywhere('passes')),
    messages: joinedItems(
      lists.map(({ elements, judgeOne }) => flatMapItems(elements, (element) => judgeOne(element).messages)),
    ),
  };
}

function judgeStep(step: Step, body: JsonRecord): Judgement {
  if (body.deny) return judgeDenial(step, at(body.deny, 'conditions'));
  if (body.pattern) return judgePatterns(step, [body.pattern]);
  if (!body.anyPattern) return judgeEach(step, asRecords(body.foreach));
  return Array.isArray(body.anyPattern)
    ? judgePatterns(step, body.anyPattern)
    : cannot('anyPattern', 'It is not a list.');
}

export interface RuleJudgement {
  readonly preconditions: Condition;
  readonly violates: Cel;
  readonly errs: Cel;
  readonly message: Cel;
}

export function judgeValidation(origin: Origin, rule: JsonRecord, requests: Requests): RuleJudgement {
  const names = withEntries(requestNames(origin, requests), rule.context);
  const listNames = requestNames(origin, { ...requests, hidesDeleted: true }, names);
  const subject = { ...patternSubjectOf(requests), present: not(isOperation(requests, 'DELETE')) };
  const written = textAt(rule, 'validate', 'message');
  const validate = asRecord(rule.validate);
  const { violates, errs, messages } = judgeStep({ names, listNames, subject, message: written, depth: 0 }, validate);
  const isByElement =
    validate.foreach !== undefined &&
    (/\{\{[^}]*element/.test(written) || writeJson(validate.foreach).includes('"message"'));
  const first = (): Cel => invoke('string', orValue(select(listCel(messages), 0, true), literal('')));
  const message = isByElement ? first() : messages.kind === 'one' ? messages.value.cel : messageCel(names, written);
  return { preconditions: conditionsOf(names, rule.preconditions), violates, errs, message };
}
