#include <lua5.4/lauxlib.h>
#include <lua5.4/lualib.h>

#include "driver.h"

static lua_State *state;

static void prepare(void)
{
    state = luaL_newstate();
    luaL_openlibs(state);
    (void)luaL_dostring(state, "local function gcd(a, b) if b == 0 then return a end\n"
                               "  return gcd(b, a % b) end\n"
                               "local seen = {}\n"
                               "function work() local sum = 0\n"
                               "  for i = 1, 1000 do seen[i % 64 + 1] = gcd(i * 7919, 360360)\n"
                               "    sum = sum + math.max(seen[i % 64 + 1], #seen) end\n"
                               "  return sum end");
}

static unsigned long work(void)
{
    lua_getglobal(state, "work");
    lua_call(state, 0, 1);
    unsigned long sum = (unsigned long)lua_tointeger(state, -1);
    lua_pop(state, 1);
    return sum;
}
