[(line_comment) (block_comment)] @comment
[(package_declaration) (import_declaration)] @import
[(block) (object_creation_expression)] @hidden
[
  (class_declaration name: (_) @name body: (_) @members)
  (interface_declaration name: (_) @name body: (_) @members)
  (enum_declaration name: (_) @name body: (_) @members)
  (record_declaration name: (_) @name body: (_) @members)
  (annotation_type_declaration name: (_) @name body: (_) @members)
  (annotation_type_element_declaration name: (_) @name)
  (enum_constant name: (_) @name body: (_)? @body)
  (method_declaration name: (_) @name body: (_)? @body)
  (constructor_declaration name: (_) @name body: (_) @body)
  (compact_constructor_declaration name: (_) @name body: (_) @body)
  (field_declaration declarator: (variable_declarator name: (_) @name value: (_)? @value) .)
  (constant_declaration declarator: (variable_declarator name: (_) @name value: (_)? @value) .)
] @definition
