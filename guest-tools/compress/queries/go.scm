(comment) @comment
[(package_clause) (import_declaration)] @import
(func_literal body: (_) @hidden)
[
  (function_declaration name: (_) @name body: (_)? @body)
  (method_declaration name: (_) @name body: (_)? @body)
  (type_spec name: (_) @name)
  (type_alias name: (_) @name)
  (const_spec name: (identifier) @name value: (_)? @value)
  (var_spec name: (identifier) @name value: (_)? @value)
] @definition

(source_file (_ [(var_spec name: (identifier) @export) (const_spec name: (identifier) @export)]) (#match? @export "^[A-Z]"))
