// Writes every generated file. With --check it writes nothing, and fails if one is out of date.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codegen } from '@graphql-codegen/core';
import * as typedDocumentNode from '@graphql-codegen/typed-document-node';
import * as typescriptOperations from '@graphql-codegen/typescript-operations';
import { parse, printSchema, Source } from 'graphql';
import { schema } from '../src/schema/schema.js';
import { flagReference } from './flag-reference.js';

const sdl = printSchema(schema);

/** The types of the operations in every `.graphql` file under these folders. */
function typedOperations(...folders: string[]): Promise<string> {
  const documents = folders
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => join(folder, name)))
    .filter((path) => path.endsWith('.graphql'))
    .sort()
    .map((location) => ({ location, document: parse(new Source(readFileSync(location, 'utf8'), location)) }));
  return codegen({
    filename: 'operations.generated.ts',
    schema: parse(sdl),
    documents,
    plugins: [{ typescriptOperations: {} }, { typedDocumentNode: {} }],
    pluginMap: { typescriptOperations, typedDocumentNode },
    config: { useTypeImports: true, documentMode: 'string', scalars: { DateTime: 'string', JSON: 'unknown' } },
  });
}

const files = {
  'schema.graphql': sdl,
  'src/cli/api/operations.generated.ts': await typedOperations('src/cli'),
  'src/console/operations.generated.ts': await typedOperations('src/console'),
  'test/support/operations.generated.ts': await typedOperations('examples/operations', 'test/support'),
  'docs/reference/flags.md': await flagReference(),
};

for (const [path, text] of Object.entries(files)) {
  if (existsSync(path) && readFileSync(path, 'utf8') === text) continue;
  if (process.argv.includes('--check')) {
    console.error(`${path} is out of date. Run: npm run codegen`);
    process.exitCode = 1;
  } else writeFileSync(path, text);
}
