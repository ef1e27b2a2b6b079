[(line_comment) (block_comment)] @comment
[(use_declaration) (extern_crate_declaration)] @import
[
  (function_item name: (_) @name body: (_) @body)
  (function_signature_item name: (_) @name)
  (struct_item name: (_) @name)
  (union_item name: (_) @name)
  (enum_item name: (_) @name)
  (type_item name: (_) @name)
  (associated_type name: (_) @name)
  (trait_item name: (_) @name body: (_) @members)
  (impl_item type: (_) @name body: (_) @members)
  (mod_item name: (_) @name body: (_)? @members)
  (const_item name: (_) @name value: (_)? @value)
  (static_item name: (_) @name value: (_)? @value)
  (macro_definition name: (_) @name . (macro_rule) @body)
] @definition
