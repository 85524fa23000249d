import type { parse } from '@bufbuild/cel';
import { PolicyError, UnsupportedError } from '../plan/plan.js';
import { OPTIONAL_ITEM, readField } from './source.js';

/*
 * Turns Kyverno's dialect into plain CEL that calls helper functions, whose names start with `@` so that no
 * policy can write them. Every call and every turn of a loop goes through one that charges the budget.
 */

export type Expr = ReturnType<typeof parse>['expr'];
type Kind<Case> = Extract<Expr['exprKind'], { case: Case }>['value'];

type Scalar = Extract<Kind<'constExpr'>['constantKind'], { case: 'stringValue' | 'boolValue' | 'int64Value' }>;

const NAMESPACES = new Set(
  'base64 cel generator globalContext hash http image json jsonpatch lists math optional regex resource sets strings time transform user x509 yaml gzip'.split(
    ' ',
  ),
);
const SPECIAL_FORMS = new Set(['_&&_', '_||_', '_?_:_', '@not_strictly_false']);
const ACCUMULATOR = '@result';

const node = (exprKind: Expr['exprKind']): Expr => ({ $typeName: 'cel.expr.Expr', id: 0n, exprKind });
const ident = (name: string): Expr => node({ case: 'identExpr', value: { $typeName: 'cel.expr.Expr.Ident', name } });
function constant(literal: string | boolean | bigint): Expr {
  const kind = typeof literal === 'string' ? 'stringValue' : typeof literal === 'boolean' ? 'boolValue' : 'int64Value';
  const constantKind = { case: kind, value: literal } as Scalar;
  return node({ case: 'constExpr', value: { $typeName: 'cel.expr.Constant', constantKind } });
}
const list = (elements: Expr[]): Expr =>
  node({ case: 'listExpr', value: { $typeName: 'cel.expr.Expr.CreateList', elements, optionalIndices: [] } });
const call = (name: string, args: Expr[], target?: Expr): Expr =>
  node({ case: 'callExpr', value: { $typeName: 'cel.expr.Expr.Call', function: name, args, target } });
const choose = (condition: Expr, then: Expr, otherwise: Expr): Expr => call('_?_:_', [condition, then, otherwise]);
const checked = (value: Expr): Expr => call('@checked', [value]);

function fold(parts: Omit<Kind<'comprehensionExpr'>, '$typeName' | 'iterVar2'>): Expr {
  return node({
    case: 'comprehensionExpr',
    value: { ...parts, $typeName: 'cel.expr.Expr.Comprehension', iterVar2: '' },
  });
}

function bind(name: string, value: Expr, result: Expr): Expr {
  return fold({
    accuVar: name,
    accuInit: value,
    iterVar: '@unused',
    iterRange: list([]),
    loopCondition: constant(false),
    loopStep: constant(false),
    result,
  });
}

const nameOf = (expr: Expr | undefined): string | undefined =>
  expr?.exprKind.case === 'identExpr' ? expr.exprKind.value.name : undefined;

/** It cannot fail and costs nothing, so it need not wait until it is wanted. */
const isPlain = ({ exprKind }: Expr): boolean =>
  exprKind.case === 'constExpr' || (exprKind.case === 'listExpr' && exprKind.value.elements.length === 0);

function variableName(expr: Expr | undefined): string {
  const name = nameOf(expr);
  if (name === undefined) throw new PolicyError('a macro needs a simple name as its variable');
  return name;
}

function optionalItem(expr: Expr | undefined): Expr | undefined {
  const args = expr?.exprKind.case === 'callExpr' ? expr.exprKind.value.args : [];
  return nameOf(args[0]) === OPTIONAL_ITEM ? args[2] : undefined;
}

/** A list is built in place, as joining lists would take quadratic time and nest without end. */
function collect(iterVar: string, iterRange: Expr, item: Expr, filter: Expr = constant(true)): Expr {
  const loopStep = choose(filter, call('@append', [ident(ACCUMULATOR), item]), ident(ACCUMULATOR));
  return fold({
    iterVar,
    iterRange,
    accuVar: ACCUMULATOR,
    accuInit: call('@builder', []),
    loopCondition: checked(constant(true)),
    loopStep,
    result: ident(ACCUMULATOR),
  });
}

function quantify(operator: '_&&_' | '_||_', iterRange: Expr, test: Expr): Expr {
  const all = operator === '_&&_';
  const accumulator = ident(ACCUMULATOR);
  const loopCondition = checked(call('@not_strictly_false', [all ? accumulator : call('!_', [accumulator])]));
  return fold({
    iterVar: '@pair',
    iterRange,
    accuVar: ACCUMULATOR,
    accuInit: constant(all),
    loopCondition,
    loopStep: call(operator, [accumulator, test]),
    result: accumulator,
  });
}

export function rewrite(root: Expr, isFunction: (name: string) => boolean): Expr {
  /** Comprehensions over an index or key and a value. */
  function twoVariableMacro(name: string, target: Expr, args: Expr[]): Expr {
    const [key, value] = [variableName(args[0]), variableName(args[1])];
    const part = (index: bigint): Expr => call('_[_]', [ident('@pair'), constant(index)]);
    const scoped = (body: Expr): Expr => bind(key, part(0n), bind(value, part(1n), body));
    const pairs = call('@pairs', [visit(target)]);
    const body = scoped(visit(args.at(-1)));
    const filter = args.length === 4 ? scoped(visit(args[2])) : undefined;
    if (name === 'all' || name === 'exists') return quantify(name === 'all' ? '_&&_' : '_||_', pairs, body);
    if (name === 'transformList') return collect('@pair', pairs, body, filter);
    if (name === 'transformMap')
      return call('@map', [collect('@pair', pairs, list([part(0n), body, constant(false)]), filter)]);
    if (name === 'transformMapEntry') return call('@union', [collect('@pair', pairs, body, filter)]);
    return call('_==_', [call('size', [collect('@pair', pairs, constant(true), body)]), constant(1n)]);
  }

  function macro(name: string, target: Expr, args: Expr[]): Expr | undefined {
    const [first, second, third] = args;
    const held = ident('@held');
    const ifPresent = (then: Expr, otherwise: Expr): Expr =>
      bind('@held', visit(target), choose(call('hasValue', [], held), then, otherwise));
    const content = call('value', [], held);
    if (name === 'orValue' && args.length === 1)
      return first && isPlain(first) ? call('@orValue', [visit(target), first]) : ifPresent(content, visit(first));
    if (name === 'or' && args.length === 1) return ifPresent(held, visit(first));
    if ((name === 'optMap' || name === 'optFlatMap') && args.length === 2) {
      const mapped = bind(variableName(first), content, visit(second));
      return ifPresent(name === 'optMap' ? call('optional.of', [mapped]) : mapped, held);
    }
    if ((name === 'least' || name === 'greatest') && nameOf(target) === 'math' && args.length > 1)
      return checked(call(`math.${name}`, [list(args.map(visit))]));
    if (name === 'bind' && nameOf(target) === 'cel') return bind(variableName(first), visit(second), visit(third));
    if (name === 'sortBy' && args.length === 2) {
      return bind('@held', visit(target), call('@sortBy', [held, collect(variableName(first), held, visit(second))]));
    }
    const takesTwo = /^(all|exists(One|_one)?|transform(List|Map|MapEntry))$/.test(name) && args.length >= 3;
    return takesTwo ? twoVariableMacro(name, target, args) : undefined;
  }

  function visitCall({ function: written, target, args }: Kind<'callExpr'>): Expr {
    if (written === '_[_]') {
      const optional = optionalItem(args[1]);
      return select(args[0], visit(optional ?? args[1]), optional !== undefined);
    }
    if (SPECIAL_FORMS.has(written)) return call(written, args.map(visit));
    const expanded = target && macro(written, target, args);
    if (expanded) return expanded;
    // Kyverno accepts `resource.Get` beside `resource.get`.
    const space = nameOf(target) ?? '';
    const qualified = `${space}.${written.charAt(0).toLowerCase()}${written.slice(1)}`;
    if (isFunction(qualified)) return checked(call(qualified, args.map(visit)));
    if (isFunction(written)) return checked(call(written, args.map(visit), target && visit(target)));
    throw new UnsupportedError(
      `the CEL function ${NAMESPACES.has(space) ? `${space}.` : ''}${written}() is not supported`,
    );
  }

  function select(operand: Expr | undefined, key: Expr, optional: boolean): Expr {
    if (nameOf(operand) === 'variables') {
      return optional ? call('optional.of', [call('@variable', [key])]) : call('@variable', [key]);
    }
    // Only a key that the policy spells out may be quoted in an error.
    return call('@select', [visit(operand), key, constant(optional), constant(key.exprKind.case === 'constExpr')]);
  }

  function visitComprehension(loop: Kind<'comprehensionExpr'>): Expr {
    if (loop.accuInit?.exprKind.case !== 'listExpr') {
      const [accuInit, iterRange, loopStep, result] = [loop.accuInit, loop.iterRange, loop.loopStep, loop.result].map(
        visit,
      );
      return fold({
        ...loop,
        accuInit,
        iterRange,
        loopStep,
        result,
        loopCondition: checked(visit(loop.loopCondition)),
      });
    }
    // `map` and `filter` step by `result + [item]`, which may stand in `filter ? … : result`.
    const argsOf = (expr: Expr | undefined): Expr[] =>
      expr?.exprKind.case === 'callExpr' ? expr.exprKind.value.args : [];
    const step = argsOf(loop.loopStep);
    const added = (step.length === 3 ? argsOf(step[1]) : step)[1]?.exprKind;
    const item = visit(added?.case === 'listExpr' ? added.value.elements[0] : undefined);
    return collect(loop.iterVar, visit(loop.iterRange), item, step.length === 3 ? visit(step[0]) : undefined);
  }

  function visit(expr: Expr | undefined): Expr {
    if (!expr) throw new PolicyError('a macro lacks an argument');
    const { exprKind } = expr;
    switch (exprKind.case) {
      case 'callExpr':
        return visitCall(exprKind.value);
      case 'comprehensionExpr':
        return visitComprehension(exprKind.value);
      case 'selectExpr': {
        const { operand, field, testOnly } = exprKind.value;
        const { name, optional } = readField(field);
        const selected = select(operand, constant(name), optional || testOnly);
        return testOnly ? call('hasValue', [], selected) : selected;
      }
      case 'listExpr': {
        const { elements } = exprKind.value;
        if (!elements.some(optionalItem)) return checked(list(elements.map(visit)));
        const items = elements.map((item) =>
          optionalItem(item) ? visit(optionalItem(item)) : call('optional.of', [visit(item)]),
        );
        return checked(call('optional.unwrap', [list(items)]));
      }
      // `Object{…}` and `JSONPatch{…}` are maps too.
      case 'structExpr': {
        const entries = exprKind.value.entries.map(({ keyKind, value }) => {
          if (keyKind.case === 'fieldKey') {
            const { name, optional } = readField(keyKind.value);
            return list([constant(name), visit(value), constant(optional)]);
          }
          const optional = optionalItem(keyKind.value);
          return list([visit(optional ?? keyKind.value), visit(value), constant(optional !== undefined)]);
        });
        return checked(call('@map', [list(entries)]));
      }
      default:
        return expr;
    }
  }

  return visit(root);
}
