import { existsSync, readFileSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import typescript from 'typescript';

const imports = new Map();

function fileOf(importer, specifier) {
  if (!specifier.startsWith('.')) return undefined;
  const stem = resolve(dirname(importer), specifier).replace(/\.js$/, '');
  return [`${stem}.ts`, `${stem}.tsx`].find(existsSync);
}

function importsOf(file) {
  if (!imports.has(file)) {
    const { importedFiles } = typescript.preProcessFile(readFileSync(file, 'utf8'));
    imports.set(
      file,
      importedFiles.flatMap(({ fileName }) => fileOf(file, fileName) ?? []),
    );
  }
  return imports.get(file);
}

/** The shortest chain of imports from one file to another, if there is one. */
function chain(from, to) {
  const chains = new Map([[from, [from]]]);
  for (const [file, path] of chains) {
    if (file === to) return path;
    for (const next of importsOf(file)) if (!chains.has(next)) chains.set(next, [...path, next]);
  }
  return undefined;
}

/** An ESLint rule. Unlike the published ones it counts imports of types, which tangle a design just as much. */
export const noImportCycle = {
  create: (context) => ({
    ImportDeclaration(node) {
      const imported = fileOf(context.filename, node.source.value);
      const cycle = imported && chain(imported, context.filename);
      if (cycle)
        context.report({ node, message: `Import cycle: ${cycle.map((file) => relative('src', file)).join(' → ')}` });
    },
  }),
};
