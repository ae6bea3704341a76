# Calls each module of libkhiva_c.so from Ruby, the way the khiva gem does: by the library's bare
# name, with one error cell that is never cleared, and with finalizers that delete the arrays.
require "fiddle"
require "json"

LIBRARY = Fiddle.dlopen("libkhiva_c.so")
CODE = Fiddle::Pointer.malloc(Fiddle::SIZEOF_INT)
MESSAGE = Fiddle::Pointer.malloc(256)
FORMATS = {0 => "f", 1 => "f", 2 => "d", 4 => "C", 5 => "l", 6 => "L", 8 => "q"}.freeze

# Integers go by value, and all else by address.
def call(name, *arguments)
  arguments += [CODE, MESSAGE]
  types = arguments.map { |each| each.is_a?(Integer) ? Fiddle::TYPE_LONG : Fiddle::TYPE_VOIDP }
  Fiddle::Function.new(LIBRARY[name.to_s], types, Fiddle::TYPE_VOID).call(*arguments)
  raise MESSAGE.to_s unless CODE[0, 4].unpack1("i").zero?
end

def slot = Fiddle::Pointer.malloc(32)
def int(value) = [value].pack("i")
def float(value) = [value].pack("f")
def double(value) = [value].pack("d")
def deleter(address) = proc { call(:delete_array, Fiddle::Pointer.new(address)) }

def array(*series)
  handle = slot
  dims = [series.first.size, series.size].pack("q*")
  call(:create_array, series.flatten.pack("d*"), 2, dims, handle, 2)
  ObjectSpace.define_finalizer(handle, deleter(handle.to_i))
  handle
end

def values(handle)
  call(:get_dims, handle, dims = slot)
  call(:get_type, handle, type = slot)
  code = type[0, 4].unpack1("i")
  count = dims[0, 32].unpack("q*").inject(:*) * (code == 1 ? 2 : 1)
  call(:get_data, handle, data = Fiddle::Pointer.malloc(8 * count))
  data[0, 8 * count].unpack("#{FORMATS.fetch(code)}#{count}")
end

# The values of the first output. Each :out among the arguments is an output.
def result(name, *arguments)
  outputs = []
  call(name, *arguments.map { |each| each == :out ? outputs.push(slot).last : each })
  values(outputs.first)
end

def text(name)
  call(name, (buffer = Fiddle::Pointer.malloc(1000)).ref)
  buffer.to_s
end

def refusal
  yield
rescue RuntimeError => e
  e.message
end

if $PROGRAM_NAME == __FILE__
  x = array([1, 2, 3, 4])
  pair = array([1, 1, 2, 2], [3, 5, 7, 9])
  puts JSON.generate(
    refusal: refusal { result(:paa, x, int(5), :out) },
    library: text(:version),
    array: result(:khiva_add, x, x, :out),
    clustering: result(:k_means, pair, int(1), :out, :out, float(1e-10), int(100)),
    dimensionality: result(:paa, x, int(2), :out),
    distances: result(:manhattan, pair, :out),
    features: result(:abs_energy, pair, :out),
    linalg: result(:lls, x, array([2, 4, 6, 8]), :out),
    matrix: result(:stomp, array([5, 1, 2, 3, 0]), x, 3, :out, :out),
    normalization: result(:max_min_norm, x, double(3), double(0), double(1e-8), :out),
    polynomial: result(:polyfit, x, array([3, 5, 7, 9]), int(1), :out),
    regression: result(:linear, x, array([3, 5, 7, 9]), *[:out] * 5),
    regularization: result(:group_by, pair, int(0), int(1), int(1), :out),
    statistics: result(:moment_statistics, x, int(2), :out)
  )
end
