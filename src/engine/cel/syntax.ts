import { parse } from '@bufbuild/cel';
import { isRecord } from '../../runtime/json.js';
import { PolicyError, UnsupportedError } from '../plan/plan.js';
import { type Expr, rewrite } from './rewrite.js';
import { toParsableSource } from './source.js';

export function isValidCel(source: string): boolean {
  try {
    parse(toParsableSource(source));
    return true;
  } catch {
    return false;
  }
}

/** The tree that `rewrite` gives, with every function taken as known. Undefined if no evaluation could start. */
export function treeOf(source: string): Expr | undefined {
  let parsed: Expr;
  try {
    parsed = parse(toParsableSource(source)).expr;
  } catch {
    return undefined;
  }
  try {
    return rewrite(parsed, (name) => !name.includes('.'));
  } catch (error) {
    if (error instanceof PolicyError || error instanceof UnsupportedError || error instanceof RangeError)
      return undefined;
    throw error;
  }
}

export function childrenOf({ exprKind }: Expr): Expr[] {
  switch (exprKind.case) {
    case 'callExpr':
      return [exprKind.value.target ?? [], exprKind.value.args].flat();
    case 'listExpr':
      return exprKind.value.elements;
    case 'comprehensionExpr': {
      const { iterRange, accuInit, loopCondition, loopStep, result } = exprKind.value;
      return [iterRange, accuInit, loopCondition, loopStep, result].filter((part) => part !== undefined);
    }
    default:
      return [];
  }
}

export function stringOf(expr: Expr | undefined): string | undefined {
  const constant = expr?.exprKind.case === 'constExpr' ? expr.exprKind.value.constantKind : undefined;
  return constant?.case === 'stringValue' ? constant.value : undefined;
}

/** The CEL expressions in any part of a policy's or an exception's spec, but for those in templates. */
export function expressionsIn(part: unknown): string[] {
  if (Array.isArray(part)) return part.flatMap(expressionsIn);
  if (!isRecord(part)) return [];
  return Object.entries(part).flatMap(([key, value]) =>
    typeof value === 'string' && (key === 'expression' || key.endsWith('Expression')) ? [value] : expressionsIn(value),
  );
}
