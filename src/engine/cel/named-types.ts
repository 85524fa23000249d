import type { Catalog } from '../../kube/discovery/catalog.js';
import type { ResourceType } from '../../kube/resource-type.js';
import { asRecords, at, type JsonRecord } from '../../runtime/json.js';
import { memoized } from '../../runtime/memoized.js';
import { textAt } from '../values/record.js';
import type { Expr } from './rewrite.js';
import { childrenOf, expressionsIn, stringOf, treeOf } from './syntax.js';
import { documentsOf, placeholdersOf } from './template.js';

const functionOf = ({ exprKind }: Expr): string => (exprKind.case === 'callExpr' ? exprKind.value.function : '');

/** The types that a GeneratingPolicy names, as a `kind` or in a look-up: all that it can make unless it computes one. */
export function namedTypes(catalog: Catalog, spec: JsonRecord): ResourceType[] {
  const { asKind, lookedUp } = typesNamedIn(catalog, spec);
  return [...new Set([...asKind, ...lookedUp])];
}

/** `asObject` is the part of `asKind` that is sure to be an object's own, and not that of a role reference, say. */
type NamedTypes = Record<'asKind' | 'asObject' | 'lookedUp', readonly ResourceType[]>;

export const typesNamedIn = (catalog: Catalog, spec: JsonRecord): NamedTypes => remembered(catalog)(spec);

const remembered = memoized((catalog: Catalog) => memoized((spec: JsonRecord) => findNamedTypes(catalog, spec)));

function findNamedTypes(catalog: Catalog, spec: JsonRecord): NamedTypes {
  const templates = asRecords(spec.generate).map(({ template }) => template);
  const variables = new Map(
    asRecords(spec.variables).map((entry) => [textAt(entry, 'name'), treeOf(textAt(entry, 'expression'))]),
  );
  const others = [...expressionsIn(spec.generate), ...templates.flatMap(placeholdersOf)].map(treeOf);
  const nodes = [...variables.values(), ...others].filter((tree) => tree !== undefined);
  const kinds = new Set<Expr | undefined>();
  const [plurals, sought, own] = [new Set(kinds), new Set(kinds), new Set(kinds)];
  for (const node of nodes) {
    const children = childrenOf(node);
    for (const child of children) nodes.push(child);
    const [first, second, third] = children;
    // A map's entry has become a list of its key, its value and whether it is optional.
    if (node.exprKind.case === 'listExpr' && stringOf(first) === 'kind') kinds.add(second);
    const fields = new Map(children.map((entry) => [stringOf(childrenOf(entry)[0]), childrenOf(entry)[1]]));
    if (fields.has('kind') && fields.has('metadata')) own.add(fields.get('kind'));
    if (first?.exprKind.case === 'identExpr' && first.exprKind.value.name === 'resource') {
      if (['get', 'list'].includes(functionOf(node).toLowerCase())) plurals.add(third);
      if (functionOf(node).toLowerCase() === 'togvr') sought.add(third);
    }
  }

  /** The constants that the expressions can give. */
  const textsOf = (expressions: Set<Expr | undefined>): Set<string | undefined> => {
    for (const expr of expressions) {
      if (!expr) continue;
      const [name, children] = [functionOf(expr), childrenOf(expr)];
      if (name === '@variable') expressions.add(variables.get(stringOf(children[0]) ?? ''));
      if (['@checked', 'dyn', 'string', '_?_:_'].includes(name)) for (const child of children) expressions.add(child);
    }
    return new Set(Array.from(expressions, stringOf));
  };
  const [namedKinds, namedPlurals, soughtKinds] = [textsOf(kinds), textsOf(plurals), textsOf(sought)];
  const objectKinds = textsOf(own);
  for (const document of templates.flatMap(documentsOf).flat()) {
    for (const object of [document, ...asRecords(at(document, 'items'))]) objectKinds.add(textAt(object, 'kind'));
  }
  const types = catalog.preferred();
  return {
    asKind: types.filter(({ kind }) => namedKinds.has(kind) || objectKinds.has(kind)),
    asObject: types.filter(({ kind }) => objectKinds.has(kind)),
    lookedUp: types.filter(({ kind, resource }) => soughtKinds.has(kind) || namedPlurals.has(resource)),
  };
}
