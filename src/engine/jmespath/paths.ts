import { type Path, PathCollector } from '../reads.js';
import type { Node } from './interpreter.js';

/** Stands in a name for a part that a nested variable supplies. */
export const COMPUTED = '__computed__';

/** What an expression reads of the data that it is evaluated against. */
export function pathsOf(tree: Node): Path[] {
  const collector = new PathCollector();
  const use = (current: readonly Path[], ...nodes: Node[]): Path[] =>
    collector.use(nodes.flatMap((node) => visit(node, current)));

  function visit(node: Node, current: readonly Path[]): readonly Path[] {
    switch (node.type) {
      case 'Field':
        return node.name.includes(COMPUTED) ? collector.use(current) : collector.select(current, node.name);
      case 'Current':
      case 'Identity':
        return current;
      case 'Root':
        return [[]];
      case 'Literal':
      case 'Variable':
        return [];
      case 'Index':
      case 'Slice':
        return collector.use(current);
      case 'Subexpression':
      case 'IndexExpression':
      case 'Pipe':
        return visit(node.right, visit(node.left, current));
      case 'Projection':
      case 'ValueProjection':
        use(current, node.left);
        return use([], node.right);
      case 'FilterProjection':
        use(current, node.left);
        return use([], node.condition, node.right);
      case 'ExpressionReference':
        return use([], node.child);
      case 'Flatten':
      case 'NotExpression':
        return use(current, node.child);
      case 'Unary':
        return use(current, node.operand);
      case 'AndExpression':
      case 'OrExpression':
      case 'Comparator':
      case 'Arithmetic':
        return use(current, node.left, node.right);
      case 'Ternary':
        return use(current, node.condition, node.trueExpr, node.falseExpr);
      case 'Function':
      case 'MultiSelectList':
        return use(current, ...node.children);
      case 'MultiSelectHash':
        return use(current, ...node.children.map(({ value }) => value));
      case 'Binding':
        return use(current, node.reference);
      case 'LetExpression':
        return use(current, ...node.bindings, node.expression);
    }
  }

  use([[]], tree);
  return collector.paths;
}
