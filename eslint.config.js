import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['build*/', 'gjbeam-*/', 'debian/'] },
  js.configs.recommended,
  {
    rules: { eqeqeq: ['error', 'smart'], 'no-var': 'error', 'prefer-const': 'error' },
  },
  { ignores: ['web/**'], languageOptions: { globals: globals.node } },
  { files: ['web/**', 'tests/browser/**'], languageOptions: { globals: globals.browser } },
  {
    files: ['web/**'],
    rules: {
      // Names that users choose must stay text.
      'no-restricted-properties': [
        'error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({ property })),
      ],
    },
  },
];
