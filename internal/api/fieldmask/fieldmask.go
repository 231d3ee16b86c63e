// Package fieldmask applies the update mask of a request.
package fieldmask

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/dakik-dev/dakik/internal/api/apierror"
)

// Merge copies the fields that an update mask names from patch to resource, each as a whole. An empty mask names
// the fields that patch sets. Only the paths in changeable are ever copied. There is no "*", with which an older
// client would reset every field that has been added since.
func Merge[Resource proto.Message](resource, patch Resource, mask *fieldmaskpb.FieldMask, changeable []string) error {
	paths := mask.GetPaths()

	if len(paths) == 0 {
		for field := range patch.ProtoReflect().Range {
			if slices.Contains(changeable, field.TextName()) {
				paths = append(paths, field.TextName())
			}
		}
	}

	for _, path := range paths {
		if !slices.Contains(changeable, path) {
			return apierror.Invalid("update_mask", "%q is not a field that can change; those are %s (in JSON, write them in camelCase)",
				path, strings.Join(changeable, ", "))
		}

		copyField(resource.ProtoReflect(), patch.ProtoReflect(), path)
	}

	return nil
}

func copyField(to, from protoreflect.Message, path string) {
	name, rest, nested := strings.Cut(path, ".")

	switch field := to.Descriptor().Fields().ByTextName(name); {
	case nested:
		copyField(to.Mutable(field).Message(), from.Get(field).Message(), rest)
	case from.Has(field):
		to.Set(field, from.Get(field))
	default:
		to.Clear(field)
	}
}
