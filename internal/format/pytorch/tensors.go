package pytorch

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ingeotec/acervo/internal/format/pickle"
	"github.com/ingeotec/acervo/internal/format/tensor"
)

const (
	rebuildTensor      pickle.Name = "torch._utils._rebuild_tensor"
	rebuildTensorV2    pickle.Name = "torch._utils._rebuild_tensor_v2"
	rebuildTypedTensor pickle.Name = "torch._utils._rebuild_tensor_v3"
)

// An element is a type of value.
type element struct {
	size  int64
	float tensor.Float
}

// elements holds the classes of storages, and the dtypes that have no such class.
var elements = map[pickle.Name]element{
	"torch.DoubleStorage":          {8, tensor.F64},
	"torch.FloatStorage":           {4, tensor.F32},
	"torch.HalfStorage":            {2, tensor.F16},
	"torch.BFloat16Storage":        {2, tensor.BF16},
	"torch.ComplexDoubleStorage":   {16, tensor.F64},
	"torch.ComplexFloatStorage":    {8, tensor.F32},
	"torch.LongStorage":            {8, 0},
	"torch.IntStorage":             {4, 0},
	"torch.ShortStorage":           {2, 0},
	"torch.CharStorage":            {1, 0},
	"torch.ByteStorage":            {1, 0},
	"torch.BoolStorage":            {1, 0},
	"torch.storage.UntypedStorage": {1, 0},
	"torch.float8_e4m3fn":          {1, tensor.F8E4M3},
	"torch.float8_e5m2":            {1, tensor.F8E5M2},
	"torch.float8_e8m0fnu":         {1, 0},
	"torch.uint16":                 {2, 0},
	"torch.uint32":                 {4, 0},
	"torch.uint64":                 {8, 0},
}

// WeightsNeed reports whether a name is one of those that make tensors and the
// dicts that hold them. None of them calls what it is given.
func WeightsNeed(name pickle.Name) bool {
	switch name {
	case rebuildTensor, rebuildTensorV2, rebuildTypedTensor, "collections.OrderedDict", "torch.Size", "torch.device",
		"torch._utils._rebuild_parameter", "torch._utils._rebuild_parameter_with_state",
		"torch.float16", "torch.bfloat16", "torch.float32", "torch.float64", "torch.int8", "torch.uint8":
		return true
	}
	_, ok := elements[name]
	return ok
}

const (
	maxDepth      = 100
	maxTensors    = 100_000
	maxDimensions = 64
	maxNameLength = 500
	maxVisits     = 4_000_000 // a pickle can share one tuple among many, level upon level
)

// A search finds the tensors in a pickled value.
type search struct {
	*File
	inside map[*pickle.Object]bool
	visits int
}

func (f *File) findTensors(value pickle.Value) error {
	f.Storages = map[string]*Storage{}
	s := search{File: f, inside: map[*pickle.Object]bool{}}
	return s.visit(value, "", 0)
}

func (s *search) visit(value pickle.Value, name string, depth int) error {
	s.visits++
	if depth > maxDepth || s.visits > maxVisits {
		return errors.New("the pickle is past the limit of 100 levels, or of 4,000,000 values")
	}
	switch value := value.(type) {
	case pickle.Persistent:
		_, _, err := s.storage(value, name)
		return err
	case pickle.Tuple:
		return s.visitAll(value, name, depth)
	case *pickle.Object:
		return s.visitObject(value, name, depth)
	}
	return nil
}

func (s *search) visitAll(values []pickle.Value, name string, depth int) error {
	for _, value := range values {
		if err := s.visit(value, name, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) visitObject(object *pickle.Object, name string, depth int) error {
	switch callee, _ := object.Callee.(pickle.Name); callee {
	case rebuildTensor, rebuildTensorV2, rebuildTypedTensor:
		return s.addTensor(callee, object.Arguments, name)
	}
	// A tied parameter is visited under each of its names, but an object that holds itself only once.
	if s.inside[object] {
		return nil
	}
	s.inside[object] = true
	defer delete(s.inside, object)
	for i := 0; i < len(object.Items); i += 2 {
		if err := s.visit(object.Items[i+1], join(name, object.Items[i]), depth+1); err != nil {
			return err
		}
	}
	if err := s.visitAll(object.Elements, name, depth); err != nil {
		return err
	}
	return s.visitAll(object.Arguments, name, depth)
}

func join(name string, key pickle.Value) string {
	switch key := key.(type) {
	case string:
		name += "." + key[:min(len(key), maxNameLength)]
	case int64:
		name += "." + strconv.FormatInt(key, 10)
	}
	return strings.TrimPrefix(name[:min(len(name), maxNameLength)], ".")
}

// addTensor reads the arguments storage, offset, shape and strides. A dtype, if any, is the seventh.
func (s *search) addTensor(callee pickle.Name, arguments pickle.Tuple, name string) error {
	reference, _ := at(arguments, 0).(pickle.Persistent)
	storage, values, err := s.storage(reference, name)
	if err != nil {
		return err
	}
	if callee == rebuildTypedTensor {
		dtype, _ := at(arguments, 6).(pickle.Name)
		values = elements[dtype]
		storage.Float = values.float
	}
	offset, hasOffset := at(arguments, 1).(int64)
	shape, hasShape := dimensions(at(arguments, 2))
	strides, hasStrides := dimensions(at(arguments, 3))
	_, countable := shape.Bytes(1)
	if !hasOffset || !hasShape || !hasStrides || !countable || offset < 0 || len(shape) != len(strides) || values.size == 0 {
		return fmt.Errorf("the tensor %.80q lacks an offset, a shape, strides or a known dtype", name)
	}
	if reach(offset, shape, strides) > float64(storage.Size/values.size) {
		return fmt.Errorf("the tensor %.80q of shape %.80s reaches past its %d bytes", name, shape, storage.Size)
	}
	if len(s.Tensors) == maxTensors {
		return errors.New("the pickle is past the limit of 100,000 tensors")
	}
	s.Tensors = append(s.Tensors, Tensor{Named: tensor.Named{Name: name, Shape: shape}, Storage: storage, Offset: offset})
	return nil
}

// reach returns how many elements a view needs its storage to have. A float cannot overflow.
func reach(offset int64, shape, strides tensor.Shape) float64 {
	if shape.Elements() == 0 {
		return 0
	}
	last := float64(offset)
	for i, length := range shape {
		last += float64(length-1) * float64(strides[i])
	}
	return last + 1
}

// storage follows a reference: the word "storage", a class, a key, a device and a count of elements.
func (s *search) storage(reference pickle.Persistent, name string) (*Storage, element, error) {
	id, _ := reference.ID.(pickle.Tuple)
	class, _ := at(id, 1).(pickle.Name)
	key, hasKey := at(id, 2).(string)
	count, hasCount := at(id, 4).(int64)
	values, known := elements[class]
	if !known || !hasKey || !hasCount || len(key) > maxNameLength || count < 0 || count > math.MaxInt64/values.size {
		return nil, element{}, fmt.Errorf("the tensor %.80q does not say where its values are, or of what type", name)
	}
	if s.Storages[key] == nil {
		s.Storages[key] = &Storage{Name: name, Float: values.float, Size: count * values.size, key: key, count: count}
	}
	return s.Storages[key], values, nil
}

func at(tuple pickle.Tuple, i int) pickle.Value {
	if i >= len(tuple) {
		return nil
	}
	return tuple[i]
}

func dimensions(value pickle.Value) (tensor.Shape, bool) {
	tuple, ok := value.(pickle.Tuple)
	if !ok || len(tuple) > maxDimensions {
		return nil, false
	}
	shape := make(tensor.Shape, len(tuple))
	for i, value := range tuple {
		if shape[i], ok = value.(int64); !ok || shape[i] < 0 {
			return nil, false
		}
	}
	return shape, true
}
