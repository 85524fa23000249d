import type { CodegenConfig } from '@graphql-codegen/cli';
import { printSchema } from 'graphql';
import { schema } from './src/schema/schema.js';

const operations = (...documents: string[]) => ({
  documents,
  plugins: ['typescript-operations', 'typed-document-node'],
  config: { useTypeImports: true, documentMode: 'string', scalars: { DateTime: 'string', JSON: 'unknown' } },
});

const config: CodegenConfig = {
  schema: printSchema(schema),
  generates: {
    'schema.graphql': { plugins: ['schema-ast'] },
    'src/cli/api/operations.generated.ts': operations('src/cli/api/*.graphql'),
    'test/support/operations.generated.ts': operations('examples/operations/*.graphql', 'test/support/*.graphql'),
    'src/console/operations.generated.ts': operations('src/console/**/*.graphql'),
  },
};

export default config;
