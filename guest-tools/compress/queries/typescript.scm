(ambient_declaration) @wrapper
(public_field_definition name: (_) @name value: (_)? @value) @definition
(public_field_definition name: (_) @name value: (arrow_function body: (_) @body)) @definition
[
  (abstract_class_declaration name: (_) @name body: (_) @members)
  (interface_declaration name: (_) @name body: (_) @members)
  (internal_module name: (_) @name body: (_) @scope)
  (module name: (_) @name body: (_) @scope)
  (enum_declaration name: (_) @name)
  (type_alias_declaration name: (_) @name)
  (function_signature name: (_) @name)
  (abstract_method_signature name: (_) @name)
  (method_signature name: (_) @name)
  (property_signature name: (_) @name)
] @definition
[(call_signature) (construct_signature) (index_signature)] @definition
