// Written by grafold. It builds the start heap of a counterexample, and makes its calls.
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Collections;

public final class GrafoldReplay {
    private GrafoldReplay() {}

    public static void main(String[] args) throws Throwable {
        // The run.
    }

    /** An object that no constructor has run on. */
    static Object make(String type) throws ReflectiveOperationException {
        Class<?> unsafe = Class.forName("sun.misc.Unsafe");
        Field instance = unsafe.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        return unsafe.getMethod("allocateInstance", Class.class).invoke(instance.get(null), Class.forName(type));
    }

    static void set(Object object, String type, String name, Object value) throws ReflectiveOperationException {
        Field field = Class.forName(type).getDeclaredField(name);
        field.setAccessible(true);
        field.set(object, value);
    }

    static String[] strings(int count) {
        return Collections.nCopies(count, "").toArray(new String[0]);
    }

    /** A string, a box or the constant of an enum. */
    static Object constant(String type, String text) throws ReflectiveOperationException {
        Class<?> own = Class.forName(type);
        if (own == String.class || own == Character.class) {
            return own == String.class ? text : (Object) text.charAt(0);
        }
        Method parse = own.getMethod("valueOf", String.class);
        parse.setAccessible(true);
        return parse.invoke(null, text);
    }

    static Object construct(String type, String descriptor, Object[] arguments) throws Throwable {
        MethodType own = MethodType.fromMethodDescriptorString(descriptor, GrafoldReplay.class.getClassLoader());
        Constructor<?> constructor = Class.forName(type).getDeclaredConstructor(own.parameterArray());
        constructor.setAccessible(true);
        try {
            return constructor.newInstance(arguments);
        } catch (InvocationTargetException thrown) {
            throw thrown.getCause();
        }
    }

    /** A call after which the run goes on, even if it throws. */
    static void attempt(String type, String signature, Object receiver, Object[] arguments) {
        try {
            call(type, signature, receiver, arguments);
        } catch (Throwable thrown) {
            System.out.println(signature + " throws " + thrown);
        }
    }

    static void call(String type, String signature, Object receiver, Object[] arguments) throws Throwable {
        for (Method method : Class.forName(type).getDeclaredMethods()) {
            MethodType own = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
            if (signature.equals(method.getName() + own.toMethodDescriptorString())) {
                method.setAccessible(true);
                try {
                    method.invoke(receiver, arguments);
                    return;
                } catch (InvocationTargetException thrown) {
                    throw thrown.getCause();
                }
            }
        }
        throw new NoSuchMethodException(signature);
    }
}
