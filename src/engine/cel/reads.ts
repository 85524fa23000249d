import { LRUCache } from 'lru-cache';
import { asRecords, at } from '../../runtime/json.js';
import { type Definition, mergeReads, type Path, PathCollector, type Reads, throughDefinitions } from '../reads.js';
import { textAt } from '../values/record.js';
import type { Expr } from './rewrite.js';
import { childrenOf, expressionsIn, stringOf, treeOf } from './syntax.js';
import { placeholdersOf } from './template.js';

/** The names that a macro binds, innermost first, with the paths that each may stand for. */
interface Local {
  readonly name: string;
  readonly paths: readonly Path[];
  readonly outer: Local | undefined;
}

/** Calls that give back their one operand. */
const TRANSPARENT = ['@checked', 'dyn', 'value'];

function pathsOf(tree: Expr): Path[] {
  const collector = new PathCollector();

  function visit(expr: Expr | undefined, locals: Local | undefined): readonly Path[] {
    if (!expr) return [];
    const { exprKind } = expr;
    const children = childrenOf(expr);
    if (exprKind.case === 'identExpr') {
      const { name } = exprKind.value;
      for (let local = locals; local; local = local.outer) if (local.name === name) return local.paths;
      return [[name.replace(/^\./, '')]];
    }
    if (exprKind.case === 'comprehensionExpr') {
      const { iterVar, iterRange, accuVar, accuInit, loopCondition, loopStep, result } = exprKind.value;
      collector.use(visit(iterRange, locals));
      const outer = { name: accuVar, paths: visit(accuInit, locals), outer: locals };
      for (const part of [loopCondition, loopStep]) collector.use(visit(part, { name: iterVar, paths: [], outer }));
      return visit(result, outer);
    }
    if (exprKind.case === 'callExpr') {
      const name = exprKind.value.function;
      const [first, second, third] = children;
      const [firstText, secondText] = [stringOf(first), stringOf(second)];
      if (TRANSPARENT.includes(name) && children.length === 1) return visit(first, locals);
      if (name === '@select' && secondText !== undefined) return collector.select(visit(first, locals), secondText);
      if (name === '@in' && firstText !== undefined)
        return collector.use(collector.select(visit(second, locals), firstText));
      if (name === '@variable') collector.use([firstText === undefined ? ['variables'] : ['variables', firstText]]);
      if (name === '_?_:_') {
        collector.use(visit(first, locals));
        return collector.either(visit(second, locals), visit(third, locals));
      }
    }
    return collector.use(children.flatMap((child) => visit(child, locals)));
  }

  try {
    collector.use(visit(tree, undefined));
  } catch (error) {
    if (error instanceof RangeError) return [[]];
    throw error;
  }
  return collector.paths;
}

const analysed = new LRUCache<string, Reads>({ maxSize: 2 ** 20, sizeCalculation: (_, source) => source.length + 100 });

/** What an expression reads, itself or through the policy's `variables`. One that is not valid reads nothing. */
export function readsOfCel(source: string, variables?: unknown): Reads {
  let reads = analysed.get(source);
  if (!reads) {
    const tree = treeOf(source);
    analysed.set(source, (reads = { paths: tree ? pathsOf(tree) : [] }));
  }
  const definitions = asRecords(variables).map((entry): Definition => ({
    path: ['variables', textAt(entry, 'name')],
    reads: () => readsOfCel(textAt(entry, 'expression')),
  }));
  return definitions.length > 0 ? throughDefinitions(reads, definitions) : reads;
}

/** What all the CEL in a spec, or in parts of one, reads. */
export function readsOfSpec(...parts: unknown[]): Reads {
  const templates = parts.flatMap((part) => asRecords(at(part, 'generate'))).map(({ template }) => template);
  return mergeReads([...expressionsIn(parts), ...templates.flatMap(placeholdersOf)].map((text) => readsOfCel(text)));
}
