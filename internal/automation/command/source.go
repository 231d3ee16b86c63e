package command

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/ast"
	"github.com/bufbuild/protocompile/parser"
	"github.com/bufbuild/protocompile/protoutil"
	"github.com/bufbuild/protocompile/reporter"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
)

const (
	sourcePath = "source.proto"
	// maxSyntaxDepth leaves room for any rule inside the 31 nested messages that the compiler allows.
	maxSyntaxDepth = 64
)

// allowedImports lists the two files that a schema needs, and then the files that those import.
var allowedImports = []string{
	"buf/validate/validate.proto",
	"dakik/command/v1/options.proto",
	"google/protobuf/descriptor.proto",
	"google/protobuf/duration.proto",
	"google/protobuf/field_mask.proto",
	"google/protobuf/timestamp.proto",
}

func compileFile(ctx context.Context, source string) (protoreflect.FileDescriptor, error) {
	compiler := protocompile.Compiler{Resolver: resolver(source), SourceInfoMode: protocompile.SourceInfoStandard}

	files, err := compiler.Compile(ctx, sourcePath)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}

	if located, ok := errors.AsType[reporter.ErrorWithPos](err); ok {
		position := located.GetPosition()

		return nil, sourceError("line %d, column %d: %v", position.Line, position.Col, located.Unwrap())
	}

	if err != nil {
		return nil, sourceError("%v", err)
	}

	file, err := relink(files[0])
	if err != nil {
		return nil, sourceError("%v", err)
	}

	return file, nil
}

// resolver serves the source, and its imports from this binary. It never reads a file.
func resolver(source string) protocompile.ResolverFunc {
	return func(path string) (protocompile.SearchResult, error) {
		if path == sourcePath {
			tree, err := parse(source)

			return protocompile.SearchResult{AST: tree}, err
		}

		if !slices.Contains(allowedImports, path) {
			return protocompile.SearchResult{},
				fmt.Errorf("cannot import %q; a schema stands alone, with %s and %s", path, allowedImports[0], allowedImports[1])
		}

		file, err := protoregistry.GlobalFiles.FindFileByPath(path)

		return protocompile.SearchResult{Desc: file}, err
	}
}

// parse rejects deeply nested options, for which the compiler's memory grows with the square of the depth.
func parse(source string) (*ast.FileNode, error) {
	tree, err := parser.Parse(sourcePath, strings.NewReader(source), reporter.NewHandler(nil))
	if err != nil {
		return nil, err
	}

	var ancestors ast.AncestorTracker

	return tree, ast.Walk(tree, &ast.SimpleVisitor{DoVisitNode: func(node ast.Node) error {
		name, isName := node.(*ast.OptionNameNode)
		if len(ancestors.Path()) > maxSyntaxDepth || isName && len(name.Parts) > maxSyntaxDepth {
			return reporter.Errorf(tree.NodeInfo(node), "is nested too deeply")
		}

		return nil
	}}, ancestors.AsWalkOptions()...)
}

// relink passes a file through its wire form, which turns the compiler's dynamic options into generated types.
func relink(file protoreflect.FileDescriptor) (protoreflect.FileDescriptor, error) {
	wire, err := proto.Marshal(protoutil.ProtoFromFileDescriptor(file))
	if err != nil {
		return nil, err
	}

	var decoded descriptorpb.FileDescriptorProto
	if err := proto.Unmarshal(wire, &decoded); err != nil {
		return nil, err
	}

	return protodesc.NewFile(&decoded, protoregistry.GlobalFiles)
}
