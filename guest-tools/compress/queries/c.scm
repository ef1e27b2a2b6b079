(comment) @comment
(preproc_include) @import
[
  (function_definition declarator: (_) @name body: (_)? @body)
  (declaration declarator: (_) @name .)
  (declaration declarator: (init_declarator declarator: (_) @name value: (_) @value) .)
  (field_declaration declarator: (_) @name)
  (type_definition declarator: (_) @name .)
  (struct_specifier name: (_) @name body: (_) @members)
  (union_specifier name: (_) @name body: (_) @members)
  (enum_specifier name: (_)? @name body: (_))
  (preproc_def name: (_) @name value: (_)? @value)
  (preproc_function_def name: (_) @name value: (_)? @value)
] @definition
