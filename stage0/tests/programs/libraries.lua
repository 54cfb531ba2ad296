-- Lua's libraries lean on the C library: setjmp for errors and yields, stdio, time, printf and strtod.
-- libraries.out is what this prints when gcc and glibc build Lua.

local function show(what, ...) print(what .. ":", ...) end

-- Errors
show("pcall", pcall(error, "plain", 0))
show("value", select(2, pcall(error, {code = 42})).code)
show("type error", select(2, pcall(function() return {} + 1 end)):match("attempt.*"))
show("handler", xpcall(error, function(message) return message .. "!" end, "handled", 0))
show("syntax", load("return 1 +", "=chunk"))
show("division", select(2, pcall(function() return 1 // 0 end)):match("attempt.*"))
local function endless() return 1 + endless() end
show("Lua stack", select(2, pcall(endless)):match("stack overflow"))
local function through_c() return string.gsub("x", "x", through_c) end
show("C stack", select(2, pcall(through_c)):match("stack overflow"))
local caught = 0
for i = 1, 20000 do caught = caught + select(2, pcall(error, i)) end
show("many", caught)
show("close", pcall(function()
  local _ <close> = setmetatable({}, {__close = function(_, why) show("closing", why) end})
  error("leaving", 0)
end))

-- Coroutines
local squares = coroutine.wrap(function() for i = 1, 3 do coroutine.yield(i * i) end end)
show("wrap", squares(), squares(), squares())
local nested = coroutine.create(function(a)
  local ok, b = pcall(function() error(coroutine.yield(a + 1) * 2) end)
  coroutine.yield(ok, b)
  error("finished", 0)
end)
for _, value in ipairs({1, 10, 0, 0}) do show("resume", coroutine.resume(nested, value)) end
show("status", coroutine.status(nested), coroutine.isyieldable())

-- Numbers and strings
show("format", ("%5.2f|%-8.3e|%g|%a|%x|%q|%10.4s"):format(math.pi, 1e100, 2^63, 0.75, -1, 0.1, "truncated"))
show("parse", tonumber("0x1.8p1"), tonumber(" 1e-320 "), tonumber("z", 36), tonumber("1e"), 9007199254740993)
show("maths", math.sqrt(2), math.sin(1), math.log(8, 2), math.exp(1), 2^0.5, math.fmod(-7.5, 2), -7 // 2, 1 / 0)
show("pack", string.unpack("<i3 d z", string.pack("<i3 d z", -2, 0.5, "end")))
show("utf8", utf8.char(0x20ac, 0x1f600), utf8.len("h\u{e9}"), ("MiXed"):upper(), "a" < "B")
show("dump", load(string.dump(function(x) return x * 7 end))(6))
show("debug", debug.getinfo(1, "S").what, debug.traceback("top", 1):match("^top\nstack traceback") ~= nil)

-- Files
local file = assert(io.open("data.txt", "w+"))
file:write("first line\n", 12, " ", 3.5, " 0x10\n", ("long "):rep(5000))
show("seek", file:seek("end"), file:seek("set"))
show("read", file:read("l", "n", "n", "n", 2))
show("rest", #file:read("a"), file:read(0), file:close())
local lines = 0
for _ in io.lines("data.txt") do lines = lines + 1 end
show("lines", lines, os.rename("data.txt", "moved.txt"), os.remove("moved.txt"))
show("missing", io.open("moved.txt"))
local temporary = io.tmpfile()
temporary:setvbuf("no")
temporary:write("kept"):seek("set")
show("tmpfile", temporary:read("a"))
assert(io.open("module.lua", "w")):write("return {name = ...}"):close()
package.path = "./?.lua"
show("require", require("module").name, (pcall(require, "absent")))

-- The system
show("date", os.date("!%Y-%m-%d %H:%M:%S %a %j", 1700000000), os.date("!*t", 86400 * 365).year)
show("time", os.time(os.date("*t", 1700000000)), os.difftime(5, 3), os.clock() >= 0)
show("environment", os.getenv("NO_SUCH_VARIABLE"), os.setlocale(), os.setlocale("no such locale"))
io.stdout:flush()
show("execute", os.execute("exit 3"))
local command = io.popen("echo piped")
show("popen", command:read("l"), command:close())
local name = os.tmpname()
show("tmpname", os.remove(name))
setmetatable({}, {__gc = function() show("collected", true) end})
