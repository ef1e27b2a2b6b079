[(comment) (documentation_comment)] @comment
(using_directive) @import
(block) @hidden
[
  (namespace_declaration name: (_) @name body: (_) @scope)
  (file_scoped_namespace_declaration name: (_) @name ";" @scope)
  (class_declaration name: (_) @name body: (_)? @members)
  (struct_declaration name: (_) @name body: (_)? @members)
  (interface_declaration name: (_) @name body: (_)? @members)
  (record_declaration name: (_) @name body: (_)? @members)
  (enum_declaration name: (_) @name)
  (delegate_declaration name: (_) @name)
  (method_declaration name: (_) @name body: (_)? @body)
  (local_function_statement name: (_) @name body: (_)? @body)
  (constructor_declaration name: (_) @name body: (_)? @body)
  (destructor_declaration name: (_) @name body: (_)? @body)
  (operator_declaration "operator" @name body: (_)? @body)
  (conversion_operator_declaration "operator" @name body: (_)? @body)
  (property_declaration name: (_) @name [(accessor_list) (arrow_expression_clause)] @value)
  (indexer_declaration "this" @name [(accessor_list) (arrow_expression_clause)] @value)
  (event_declaration name: (_) @name (accessor_list)? @value)
  (event_field_declaration (variable_declaration (variable_declarator name: (_) @name) .))
  (field_declaration (variable_declaration (variable_declarator name: (_) @name) @value .))
] @definition
