// Command entgen generates the Ent client from ent/schema. Run it from the module's root.
package main

import (
	"log"

	"entgo.io/ent/entc"
	"entgo.io/ent/entc/gen"
	"entgo.io/ent/schema/field"
)

func main() {
	config := &gen.Config{
		IDType:   &field.TypeInfo{Type: field.TypeInt64},
		Features: []gen.Feature{gen.FeatureUpsert},
	}

	if err := entc.Generate("./ent/schema", config); err != nil {
		log.Fatal(err)
	}
}
