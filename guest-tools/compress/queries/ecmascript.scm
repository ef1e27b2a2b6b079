(comment) @comment
(import_statement) @import
(export_statement (export_clause)) @import
(export_statement source: (_)) @import
(program (_ (variable_declarator value: (call_expression function: (identifier) @_require))) @import (#eq? @_require "require"))
[(export_statement) (lexical_declaration) (variable_declaration)] @wrapper
[(arrow_function body: (_) @hidden) (function_expression body: (_) @hidden) (generator_function body: (_) @hidden)]
[(for_statement) (for_in_statement) (class_static_block)] @hidden
[
  (function_declaration name: (_) @name body: (_) @body)
  (generator_function_declaration name: (_) @name body: (_) @body)
  (method_definition name: (_) @name body: (_) @body)
  (class_declaration name: (_) @name body: (_) @members)
] @definition
(variable_declarator name: (_) @name value: (_)? @value) @definition
(variable_declarator name: (_) @name value: [(arrow_function body: (_) @body) (function_expression body: (_) @body) (class body: (_) @members)]) @definition
(pair key: (_) @name value: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @definition
(program (expression_statement (assignment_expression left: (member_expression) @name right: (_) @value) @definition))
(program (expression_statement (assignment_expression left: (member_expression) @name right: [(arrow_function body: (_) @body) (function_expression body: (_) @body)]) @definition))
(export_statement "default" @name value: (_) @value) @definition
(export_statement "default" @name value: [(arrow_function body: (_) @body) (function_expression body: (_) @body) (class body: (_) @members)]) @definition

(export_statement (_ (variable_declarator name: (identifier) @export)))
(assignment_expression
  left: (member_expression) @_target
  right: (object [(shorthand_property_identifier) @export (pair key: (_) @export) (method_definition name: (_) @export)])
  (#eq? @_target "module.exports"))
